#include "tools/usage/snapshot_file.h"

#include "checks/report/finding.h"
#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

namespace durable::usage {
namespace {

using Stored = nlohmann::json;

constexpr const char* formatName = "durable-tidy-usage";
constexpr int formatVersion = 1;

Stored stored(const Figures& figures) {
  Stored object = Stored::object();
  for (const auto& [key, member] : figureKeys)
    if (figures.*member != 0)
      object[key] = figures.*member;
  for (const auto& [kind, count] : figures.requests)
    object["requests"][kind] = count;
  return object;
}

Stored stored(const Namespace& space) {
  Stored object{{"id", space.id}, {"name", space.name}, {"script", space.script}, {"class", space.className}};
  if (space.storedBytes)
    object["storedBytes"] = *space.storedBytes;
  if (space.dearestPastHour)
    object["dearestPastHour"] = stored(*space.dearestPastHour);
  Stored& hours = object["hours"] = Stored::array();
  for (const auto& [hour, figures] : space.hours)
    hours.emplace_back(stored(figures))["hour"] = hour;
  return object;
}

Stored stored(const Script& script) {
  return {{"name", script.name},
          {"compatibilityDate", script.date},
          {"compatibilityFlags", script.flags},
          {"migrationTag", script.migrationTag},
          {"logs", script.keepsLogs}};
}

std::string onOneLine(const Stored& value) {
  return value.dump(-1, ' ', false, Stored::error_handler_t::replace);
}

template <typename Item>
std::string onLines(const std::vector<Item>& items) {
  std::string text;
  for (const Item& item : items)
    text += concat(text.empty() ? "" : ",", "\n    ", onOneLine(stored(item)));
  return concat("[", text, "\n  ]");
}

/// A value of the file, which knows where it is and refuses to be read as what it is not.
class Place {
public:
  Place(const Stored& value, std::string path, const std::string& fileName)
      : value_(value), path_(std::move(path)), fileName_(fileName) {}

  explicit operator bool() const { return !value_.is_null(); }
  bool has(const char* key) const { return value_.contains(key); }
  Place operator[](const std::string& key) const {
    static const Stored absent;
    require(value_.is_object(), "an object");
    const auto found = value_.find(key);
    return {found == value_.end() ? absent : *found, concat(path_, path_.empty() ? "" : ".", key), fileName_};
  }
  std::vector<std::string> keys() const {
    require(value_.is_object(), "an object");
    std::vector<std::string> keys;
    for (auto member = value_.begin(); member != value_.end(); ++member)
      keys.push_back(member.key());
    return keys;
  }
  std::vector<Place> items() const {
    require(value_.is_array(), "a list");
    std::vector<Place> items;
    for (const Stored& item : value_)
      items.emplace_back(item, concat(path_, "[", std::to_string(items.size()), "]"), fileName_);
    return items;
  }
  std::string text() const {
    require(value_.is_string(), "a string");
    return value_.get<std::string>();
  }
  bool boolean() const {
    require(value_.is_boolean(), "true or false");
    return value_.get<bool>();
  }
  double amount() const {
    constexpr double most = 1e24;
    const double amount = value_.is_number() ? value_.get<double>() : -1;
    require(amount >= 0 && amount <= most, "a number from 0 to 1e24");
    return amount;
  }
  int whole(int least, int most) const {
    if (!value_.is_number_integer() || value_.get<double>() < least || value_.get<double>() > most)
      require(false, concat("a whole number from ", std::to_string(least), " to ", std::to_string(most)));
    return value_.get<int>();
  }
  void require(bool holds, std::string_view what) const {
    if (!holds)
      throw UsageError(
          concat("the snapshot ", ticked(fileName_), " is damaged: ", ticked(path_), " must be ", what));
  }

private:
  const Stored& value_;
  std::string path_;
  const std::string& fileName_;
};

Figures figuresAt(const Place& place) {
  Figures figures;
  for (const auto& [key, member] : figureKeys)
    if (place.has(key))
      figures.*member = place[key].amount();
  if (const Place requests = place["requests"])
    for (const std::string& kind : requests.keys())
      figures.requests[kind] = requests[kind].amount();
  return figures;
}

Namespace namespaceAt(const Place& place, int hours) {
  Namespace space{place["id"].text(), place["name"].text(), place["script"].text(), place["class"].text()};
  if (const Place bytes = place["storedBytes"])
    space.storedBytes = bytes.amount();
  if (const Place past = place["dearestPastHour"])
    space.dearestPastHour = figuresAt(past);
  for (const Place& hour : place["hours"].items())
    space.hours[hour["hour"].whole(0, hours - 1)] += figuresAt(hour);
  return space;
}

Script scriptAt(const Place& place) {
  Script script{.name = place["name"].text(),
                .date = place["compatibilityDate"].text(),
                .migrationTag = place["migrationTag"].text(),
                .keepsLogs = place["logs"].boolean()};
  for (const Place& flag : place["compatibilityFlags"].items())
    script.flags.insert(flag.text());
  return script;
}

Snapshot snapshotAt(const Place& root) {
  const std::optional<std::time_t> start = readTimestamp(root["start"].text());
  root["start"].require(start.has_value(), "a time such as 2026-12-29T14:00:00Z");
  Snapshot snapshot{root["account"].text(), start.value_or(0), root["hours"].whole(1, mostHours)};
  snapshot.firstExactHour = root["firstExactHour"].whole(0, snapshot.hours - 1);
  snapshot.isSampled = root["sampled"].boolean();
  for (const Place& field : root["missingFields"].items())
    snapshot.missingFields.insert(field.text());
  for (const Place& failure : root["failures"].items())
    snapshot.failures.push_back(failure.text());
  if (const Place bytes = root["keyValueBytes"])
    snapshot.keyValueBytes = bytes.amount();
  if (const Place scripts = root["scripts"]) {
    std::vector<Script>& list = snapshot.scripts.emplace();
    for (const Place& script : scripts.items())
      list.push_back(scriptAt(script));
  }
  for (const Place& space : root["namespaces"].items())
    snapshot.namespaces.push_back(namespaceAt(space, snapshot.hours));
  return snapshot;
}

/// The library allows comments, but not these. The reader of configs is too slow for a file of this size.
std::string withoutTrailingCommas(std::string_view json) {
  std::string text(json);
  const auto endOf = [&](std::string_view mark, size_t from) {
    return std::min(text.find(mark, from), text.size()) + mark.size() - 1;
  };
  for (size_t i = 0, last = 0; i < text.size(); ++i) {
    if (text[i] == '/') {
      i = endOf(text[i + 1] == '*' ? "*/" : "\n", i + 2);
    } else if (!llvm::isSpace(text[i])) {
      if ((text[i] == '}' || text[i] == ']') && text[last] == ',')
        text[last] = ' ';
      last = i;
      while (text[last] == '"' && ++i < text.size() && text[i] != '"')
        i += text[i] == '\\' ? 1 : 0;
    }
  }
  return text;
}

bool namesFormat(const Stored& document) {
  return document.contains("format") && document["format"] == formatName;
}

} // namespace

std::string writeSnapshot(const Snapshot& snapshot) {
  const std::vector<std::pair<const char*, std::string>> members{
      {"format", onOneLine(formatName)},
      {"version", onOneLine(formatVersion)},
      {"account", onOneLine(snapshot.account)},
      {"start", onOneLine(timestamp(snapshot.start))},
      {"hours", onOneLine(snapshot.hours)},
      {"firstExactHour", onOneLine(snapshot.firstExactHour)},
      {"sampled", onOneLine(snapshot.isSampled)},
      {"missingFields", onOneLine(snapshot.missingFields)},
      {"failures", onOneLine(snapshot.failures)},
      {"keyValueBytes", snapshot.keyValueBytes ? onOneLine(*snapshot.keyValueBytes) : "null"},
      {"scripts", snapshot.scripts ? onLines(*snapshot.scripts) : "null"},
      {"namespaces", onLines(snapshot.namespaces)}};
  std::string text;
  for (const auto& [key, value] : members)
    text += concat(text.empty() ? "{" : ",", "\n  \"", key, "\": ", value);
  return text + "\n}\n";
}

Snapshot readSnapshot(std::string_view text, const std::string& fileName) {
  const std::string refusal = concat(ticked(fileName), " is not a snapshot from `durable-tidy usage --save`");
  Stored document;
  try {
    document = Stored::parse(withoutTrailingCommas(text), nullptr, true, true);
  } catch (const Stored::exception& error) {
    // Without the library's prefix, and without its quotation of a file that may be anything.
    const llvm::StringRef cause = llvm::StringRef(error.what()).split("] ").second.split("; last read").first;
    throw UsageError(concat(refusal, " (", cause.str(), ")"));
  }
  if (!namesFormat(document))
    throw UsageError(refusal);
  const Place root(document, "", fileName);
  if (const int version = root["version"].whole(1, 1'000'000); version > formatVersion)
    throw UsageError(concat("the snapshot ", ticked(fileName), " has version ", std::to_string(version),
                            ", which needs a newer durable-tidy"));
  return snapshotAt(root);
}

bool isSnapshot(std::string_view text) {
  // Not by parsing it, so that one that was cut short can be replaced.
  const llvm::StringRef head = llvm::StringRef(text).split(',').first.rtrim();
  return std::string_view(head).ends_with(concat("\"format\": ", onOneLine(formatName))) ||
         namesFormat(Stored::parse(withoutTrailingCommas(text), nullptr, false, true));
}

} // namespace durable::usage
