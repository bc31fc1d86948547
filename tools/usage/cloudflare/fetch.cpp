#include "tools/usage/cloudflare/fetch.h"

#include "checks/report/finding.h"
#include "parsers/text.h"
#include "tools/lib/http/error.h"
#include "tools/usage/cloudflare/analytics.h"
#include "tools/usage/cloudflare/listings.h"

namespace durable::usage {
namespace {

constexpr std::string_view analyticsPermission = "Account Analytics: Read";
constexpr std::string_view scriptsPermission = "Workers Scripts: Read";

// These keep 2,000 busy namespaces within 20 queries. Cloudflare allows 300 in five minutes.
constexpr size_t mostHourlyRequestRows = 48'000;
constexpr size_t mostPasts = 50;

std::string explained(const http::ApiError& error, std::string_view permission, const http::Log& log) {
  const bool isDenied = error.isRefusal() || contains(error.body(), "uthentic");
  return log.withoutToken(
      concat(error.what(), isDenied ? concat("; the token needs ", permission, " on this account") : ""));
}

class Fetcher {
public:
  Fetcher(const Access& access, const http::Log& log)
      : access_(access), log_(log), api_({"Authorization: Bearer " + access.token}, log),
        analytics_(api_, access, log) {}

  Snapshot fetch(int hours) && {
    const std::time_t end = analytics_.now() / secondsPerHour * secondsPerHour;
    snapshot_ = {access_.account, end - hours * secondsPerHour, hours};
    if (const std::time_t oldest = oldestHour(); snapshot_.start < oldest)
      throw UsageError(
          concat("this account's analytics reach back only ",
                 counted(std::max(end - oldest, std::time_t{0}) / secondsPerHour, "hour", "hours"),
                 "; ask for fewer --hours"));
    addHours(duration(snapshot_.start, end));
    attempt("the namespaces could not be listed", scriptsPermission, [&] { addNames(); });
    attempt("the Workers could not be listed", scriptsPermission,
            [&] { snapshot_.scripts = listScripts(api_, access_, log_); });
    if (!attempt("the requests could not be read", analyticsPermission, [&] { addRequests(); }))
      snapshot_.missingFields.insert("requests");
    attempt("the week before could not be read", analyticsPermission, [&] { addPasts(); });
    attempt("the stored bytes could not be read", analyticsPermission, [&] { addStorage(); });

    snapshot_.isSampled = analytics_.isSampled();
    snapshot_.missingFields.merge(analytics_.missingFields());
    for (auto& [id, space] : namespaces_) {
      space.id = id;
      snapshot_.namespaces.push_back(std::move(space));
    }
    return std::move(snapshot_);
  }

private:
  bool attempt(std::string_view failure, std::string_view permission, const std::function<void()>& read) {
    try {
      read();
      return true;
    } catch (const http::ApiError& error) {
      snapshot_.failures.push_back(concat(failure, " (", explained(error, permission, log_), ")"));
      return false;
    }
  }

  std::time_t oldestHour() const {
    return std::max(analytics_.oldestHour(datasets::periodic()),
                    analytics_.oldestHour(datasets::invocations()));
  }

  std::vector<Row> duration(std::time_t from, std::time_t to, const std::vector<std::string>& ids = {}) {
    std::vector<Row> rows = analytics_.rows({datasets::periodic(), Grouping::Hour, from, to, ids});
    if (analytics_.missingFields().contains("duration"))
      for (Row& row : rows)
        row.figures.gigabyteSeconds = prices::gigabyteSeconds(row.figures.residentSeconds);
    return rows;
  }

  void addHours(const std::vector<Row>& rows) {
    for (const Row& row : rows)
      namespaces_[row.namespaceId].hours[static_cast<int>((row.hour - snapshot_.start) / secondsPerHour)] +=
          row.figures;
  }

  void addNames() {
    NamespaceList list = listNamespaces(api_, access_, log_);
    hasKeyValue_ = list.hasKeyValue;
    for (Namespace& listed : list.namespaces) {
      Namespace& known = namespaces_[listed.id];
      listed.hours = std::move(known.hours);
      known = std::move(listed);
    }
  }

  /// By the hour for as many of the last hours as the limit on rows allows, and in total before those.
  void addRequests() {
    constexpr size_t usualKinds = 4;
    constexpr size_t fewestHours = 3;
    const size_t fitting = mostHourlyRequestRows / (usualKinds * std::max<size_t>(activeNamespaces(), 1));
    const int earlier = std::max(snapshot_.hours - static_cast<int>(std::max(fitting, fewestHours)), 0);
    const Dataset& invocations = datasets::invocations();
    const std::vector<Row> hourly =
        analytics_.rows({invocations, Grouping::Hour, snapshot_.startOf(earlier), snapshot_.end()});
    for (Row& row :
         analytics_.rows({invocations, Grouping::Namespace, snapshot_.start, snapshot_.startOf(earlier)})) {
      row.figures.workSeconds /= earlier;
      row.figures.requests[row.kind] /= earlier;
      for (int hour = 0; hour < earlier; ++hour)
        namespaces_[row.namespaceId].hours[hour] += row.figures;
    }
    addHours(hourly);
    snapshot_.firstExactHour = earlier;
  }

  size_t activeNamespaces() const {
    return std::ranges::count_if(namespaces_, [](const auto& it) { return !it.second.hours.empty(); });
  }

  /// A rise matters only where it ends high, so the cheap namespaces are not asked about.
  void addPasts() {
    constexpr std::time_t week = secondsPerHour * 24 * 7;
    std::multimap<double, std::string, std::greater<>> dearest;
    for (const auto& [id, space] : namespaces_)
      if (!space.hours.empty())
        dearest.emplace(space.dearestHour(), id);
    std::vector<std::string> ids;
    for (const auto& [dollars, id] : dearest)
      if (ids.size() < mostPasts)
        ids.push_back(id);
    if (ids.empty())
      return;

    const std::time_t from = std::max(snapshot_.start - week, oldestHour());
    std::map<std::string, Namespace> pasts;
    const auto add = [&](const std::vector<Row>& rows) {
      for (const Row& row : rows)
        pasts[row.namespaceId].hours[static_cast<int>((row.hour - from) / secondsPerHour)] += row.figures;
    };
    add(duration(from, snapshot_.start, ids));
    if (!snapshot_.missingFields.contains("requests"))
      add(analytics_.rows({datasets::invocations(), Grouping::Hour, from, snapshot_.start, ids}));
    for (const std::string& id : ids) {
      Figures& most = namespaces_[id].dearestPastHour.emplace();
      for (const auto& [hour, figures] : pasts[id].hours)
        if (chargesOf(figures).total() > chargesOf(most).total())
          most = figures;
    }
  }

  void addStorage() {
    const auto lately = [&](const Dataset& dataset, Grouping grouping) {
      // Sizes are not measured in every hour.
      constexpr std::time_t twoDays = 48 * secondsPerHour;
      if (analytics_.has(dataset))
        return analytics_.rows({dataset, grouping,
                                std::max(snapshot_.end() - twoDays, analytics_.oldestHour(dataset)),
                                snapshot_.end()});
      snapshot_.missingFields.insert("storedBytes");
      return std::vector<Row>();
    };
    const auto raise = [](std::optional<double>& most, const Row& row) {
      most = std::max(most.value_or(0), row.storedBytes);
    };
    for (const Row& row : lately(datasets::sqlStorage(), Grouping::Namespace))
      raise(namespaces_[row.namespaceId].storedBytes, row);
    if (hasKeyValue_)
      for (const Row& row : lately(datasets::keyValueStorage(), Grouping::Account))
        raise(snapshot_.keyValueBytes, row);
  }

  const Access& access_;
  const http::Log& log_;
  http::Api api_;
  Analytics analytics_;
  Snapshot snapshot_;
  std::map<std::string, Namespace> namespaces_;
  bool hasKeyValue_ = false;
};

} // namespace

Snapshot fetchSnapshot(const Access& access, int hours, const http::Log& log) {
  try {
    return Fetcher(access, log).fetch(hours);
  } catch (const http::ApiError& error) {
    throw UsageError(log.harmless(
        concat("could not tell whether there is a runaway: ", explained(error, analyticsPermission, log))));
  }
}

} // namespace durable::usage
