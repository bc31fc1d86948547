#pragma once

#include "checks/platform/prices.h"
#include "parsers/source_file.h"

#include <optional>
#include <stdexcept>

namespace durable {

struct Step;

enum class Severity : uint8_t { Note, Warning, Error };

std::string_view nameOf(Severity severity);
std::optional<Severity> severityNamed(std::string_view name);

/// One step of the story that a finding tells.
struct Evidence {
  Location at;
  std::string message;
};

/// Text to put in place of a range. An empty range inserts.
struct Edit {
  Location at;
  std::string text;
};

struct Fix {
  /// In the imperative: "Add the keep-alive flag".
  std::string title;
  /// It needs no judgement from whoever applies it.
  bool isSafe = false;
  std::vector<Edit> edits;
};

struct Finding {
  Location at;
  /// What happens in production.
  std::string message;
  /// A few words to show under the code.
  std::string label;
  /// What to do about it.
  std::string help;
  std::vector<Evidence> evidence;
  Severity severity = Severity::Warning;
  std::vector<std::string> environments;
  std::optional<Cost> cost;
  std::vector<Fix> fixes;

  /// Another rule's finding that describes the same fault, and so stays silent.
  struct Overruled {
    std::string_view rule;
    Location at;
  };
  std::vector<Overruled> overrules;
  /// It stays silent if another warning or error is shown on the line of one of these.
  std::vector<Location> yieldsAt;

  /// The runner sets this for a rule on classes.
  std::string className;

  // The runner fills in the rest.
  std::string_view rule;
  std::string fingerprint;

  /// Its environments are worth saying only if a named one is among them.
  bool namesEnvironments() const;
  /// Overrules that rule at every step of the path.
  void overrule(std::string_view other, const std::vector<const Step*>& path);
};

/// The failure of a run as a whole, such as a mistyped option or a missing path.
class UsageError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Throws a `UsageError` that starts with the place.
[[noreturn]] void failAt(const SourceFile& file, Span span, std::string_view message);

} // namespace durable
