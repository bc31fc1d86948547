#pragma once

#include "tools/lib/http/api.h"
#include "tools/usage/cloudflare/access.h"
#include "tools/usage/cloudflare/datasets.h"

#include <set>

namespace durable::usage {

/// How a dataset's rows are grouped. Each includes those before it.
enum class Grouping : uint8_t { Account, Namespace, Hour };

struct Question {
  const Dataset& dataset;
  Grouping grouping;
  /// Whole hours, without the one that starts at `to`.
  std::time_t from;
  std::time_t to;
  /// Empty means all.
  std::vector<std::string> namespaces;
};

/// An account's GraphQL analytics. Whatever fails throws `http::ApiError`, and no answer is ever a part of
/// one.
class Analytics {
public:
  /// Asks for the account's limits and fields.
  Analytics(http::Api& api, const Access& access, const http::Log& log);

  /// By Cloudflare's clock: one that is ahead would ask about hours that are still empty.
  std::time_t now() const { return now_; }
  bool has(const Dataset& dataset) const;
  /// The start of the first hour that can be asked about.
  std::time_t oldestHour(const Dataset& dataset) const;
  /// Invocations are also grouped by kind. A long period is asked for in parts, so that a group may come
  /// more than once.
  std::vector<Row> rows(const Question& question);

  bool isSampled() const { return isSampled_; }
  /// Those that were left out.
  std::set<std::string> missingFields() const;

private:
  /// The defaults are for an account that does not say.
  struct Limits {
    bool isEnabled = true;
    size_t pageSize = 10'000;
    std::time_t longestSeconds = std::time_t{32} * 86'400;
    std::time_t oldestSeconds = std::time_t{32} * 86'400;
    std::set<std::string> missing;
  };
  struct Answer;

  Answer ask(const std::string& selection, http::Json variables);
  void readLimits();
  bool selects(const Dataset& dataset, const std::string& field) const;
  std::string selectionFor(const Question& question, bool continues) const;
  Row rowOf(const Question& question, const http::Json& group);
  /// From the namespace and hour of `first` on, if there is one.
  std::vector<Row> page(const Question& question, const Row* first);
  void addPages(const Question& question, std::vector<Row>& rows);

  http::Api& api_;
  const Access& access_;
  const http::Log& log_;
  std::time_t now_ = 0;
  std::map<const Dataset*, Limits> limits_;
  bool isSampled_ = false;
};

} // namespace durable::usage
