#include "tools/usage/cloudflare/analytics.h"

#include "parsers/text.h"
#include "tools/lib/http/error.h"
#include "tools/usage/times.h"

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

namespace durable::usage {

using http::ApiError, http::memberAt, http::numberAt, http::textAt;

namespace {

/// Newer than the published schema.
constexpr Field kindDimension{"dimensions", "type", nullptr};

std::vector<Field> optionalFieldsOf(const Dataset& dataset) {
  std::vector<Field> fields(dataset.fields.begin() + 1, dataset.fields.end());
  if (&dataset == &datasets::invocations())
    fields.push_back(kindDimension);
  return fields;
}

/// The variables that a query may use, each with its type.
constexpr std::array<std::pair<const char*, const char*>, 6> variableTypes{{{"account", "string!"},
                                                                            {"from", "Time!"},
                                                                            {"to", "Time!"},
                                                                            {"namespaces", "[string!]"},
                                                                            {"namespace", "string!"},
                                                                            {"hour", "Time!"}}};

} // namespace

struct Analytics::Answer {
  /// Empty if there are errors: data that comes with one may be any part of the whole.
  http::Json account = http::Json::object();
  std::vector<std::string> errors;
  bool isUnauthorized = false;

  /// Whether an error is about this name of the schema.
  bool refuses(std::string_view name) const {
    return std::ranges::any_of(errors, [&](const std::string& error) {
      const std::string message = llvm::StringRef(error).lower();
      const std::string wanted = llvm::StringRef(name).lower();
      return contains(message, "field") &&
             (contains(message, concat("\"", wanted, "\"")) || contains(message, concat("'", wanted, "'")));
    });
  }
  ApiError failure() const {
    return ApiError(concat("Cloudflare's analytics answered: ", llvm::join(errors, "; ")),
                    isUnauthorized ? 403 : 0);
  }
};

Analytics::Analytics(http::Api& api, const Access& access, const http::Log& log)
    : api_(api), access_(access), log_(log) {
  readLimits();
  now_ = readHttpDate(api_.date()).value_or(std::time(nullptr));
}

Analytics::Answer Analytics::ask(const std::string& selection, http::Json variables) {
  variables["account"] = access_.account;
  std::vector<std::string> declarations;
  for (const auto& [name, type] : variableTypes)
    if (variables.contains(name))
      declarations.push_back(concat("$", name, ": ", type));
  const std::string query =
      concat("query(", llvm::join(declarations, ", "),
             ") { viewer { accounts(filter: {accountTag: $account}) { ", selection, " } } }");
  http::Json body;
  try {
    body = api_.send("POST", access_.apiUrl + "/graphql", {{"query", query}, {"variables", variables}});
  } catch (const ApiError& error) {
    // The same errors come with status 200 or 400.
    body = http::Json::parse(error.body(), nullptr, false);
    if (!error.isRejection() || memberAt(body, "/errors").empty())
      throw;
  }
  Answer answer;
  for (const http::Json& error : memberAt(body, "/errors")) {
    const std::string message = textAt(error, "/message");
    answer.errors.push_back(message.empty() ? "an error without a message" : message);
    answer.isUnauthorized = answer.isUnauthorized || textAt(error, "/extensions/code") == "authz";
  }
  if (!answer.errors.empty())
    return answer;
  if (!memberAt(body, "/data/viewer/accounts/0").is_object())
    throw ApiError(concat("Cloudflare's analytics show this token no account ", access_.account), 403);
  answer.account = std::move(body[http::Json::json_pointer("/data/viewer/accounts/0")]);
  return answer;
}

void Analytics::readLimits() {
  std::vector<const Dataset*> asked{&datasets::periodic(), &datasets::invocations(), &datasets::sqlStorage(),
                                    &datasets::keyValueStorage()};
  Answer answer;
  do {
    std::string selection;
    for (const Dataset* dataset : asked) {
      limits_[dataset].isEnabled = false;
      selection +=
          concat(dataset->name, " { enabled maxPageSize maxDuration notOlderThan availableFields } ");
    }
    answer = ask(concat("settings { ", selection, "}"), {});
  } while (std::erase_if(asked, [&](const Dataset* it) { return answer.refuses(it->name); }) > 0 &&
           !asked.empty());
  if (!answer.errors.empty())
    throw answer.failure();

  for (const Dataset* dataset : asked) {
    const http::Json& settings = memberAt(answer.account, concat("/settings/", dataset->name).c_str());
    const auto take = [&](auto& limit, const char* pointer) {
      if (const uint64_t given = numberAt(settings, pointer); given > 0)
        limit = std::min<uint64_t>(given, std::numeric_limits<int32_t>::max());
    };
    Limits& limits = limits_[dataset];
    limits.isEnabled = memberAt(settings, "/enabled") != false;
    take(limits.pageSize, "/maxPageSize");
    take(limits.longestSeconds, "/maxDuration");
    take(limits.oldestSeconds, "/notOlderThan");
    limits.pageSize = std::min(limits.pageSize, Limits().pageSize);
    const http::Json& available = memberAt(settings, "/availableFields");
    for (const Field& field : optionalFieldsOf(*dataset))
      if (!available.empty() && std::count(available.begin(), available.end(),
                                           http::Json(concat(field.group, "_", field.name))) == 0)
        limits.missing.insert(field.name);
  }
}

bool Analytics::has(const Dataset& dataset) const {
  return limits_.at(&dataset).isEnabled;
}

std::time_t Analytics::oldestHour(const Dataset& dataset) const {
  // The limit moves on while we ask.
  constexpr std::time_t margin = 600;
  return ((now_ + margin - limits_.at(&dataset).oldestSeconds) / secondsPerHour + 1) * secondsPerHour;
}

std::set<std::string> Analytics::missingFields() const {
  std::set<std::string> fields;
  for (const auto& [dataset, limits] : limits_)
    fields.insert(limits.missing.begin(), limits.missing.end());
  return fields;
}

bool Analytics::selects(const Dataset& dataset, const std::string& field) const {
  return !limits_.at(&dataset).missing.contains(field);
}

std::string Analytics::selectionFor(const Question& question, bool continues) const {
  const Dataset& dataset = question.dataset;
  const bool isHourly = question.grouping == Grouping::Hour;
  std::string filter = "datetimeHour_geq: $from, datetimeHour_lt: $to";
  if (!question.namespaces.empty())
    filter += ", namespaceId_in: $namespaces";
  if (continues)
    filter += isHourly
                  ? ", OR: [{namespaceId_gt: $namespace}, {namespaceId: $namespace, datetimeHour_geq: $hour}]"
                  : ", namespaceId_geq: $namespace";

  std::string order;
  std::map<std::string, std::string> groups;
  if (question.grouping != Grouping::Account) {
    order = concat(", orderBy: [namespaceId_ASC", isHourly ? ", datetimeHour_ASC" : "", "]");
    groups["dimensions"] = isHourly ? "namespaceId datetimeHour " : "namespaceId ";
  }
  groups[dataset.fields[0].group] = concat(dataset.fields[0].name, " ");
  for (const Field& field : optionalFieldsOf(dataset))
    if (selects(dataset, field.name))
      groups[field.group] += concat(field.name, " ");
  std::string fields;
  for (const auto& [group, names] : groups)
    fields += concat(group, " { ", names, "} ");
  return concat(dataset.name, "(limit: ", std::to_string(limits_.at(&dataset).pageSize), ", filter: {",
                filter, "}", order, ") { ", fields, "}");
}

Row Analytics::rowOf(const Question& question, const http::Json& group) {
  static const http::Json absent;
  const auto at = [&](const char* outer, const char* name) -> const http::Json& {
    const auto part = group.find(outer);
    if (part == group.end())
      return absent;
    const auto value = part->find(name);
    return value == part->end() ? absent : *value;
  };
  const auto require = [&](bool holds, const char* name) {
    if (!holds)
      throw ApiError(
          concat("Cloudflare's analytics gave a row of ", question.dataset.name, " without a usable ", name));
  };
  const auto dimension = [&](const char* name) {
    const http::Json& value = at("dimensions", name);
    require(value.is_string(), name);
    return log_.withoutToken(value.get_ref<const std::string&>());
  };

  Row row;
  if (question.grouping != Grouping::Account)
    row.namespaceId = dimension("namespaceId");
  if (question.grouping == Grouping::Hour) {
    row.hour = readTimestamp(dimension("datetimeHour")).value_or(0);
    require(row.hour >= question.from && row.hour < question.to, "datetimeHour");
  }
  if (&question.dataset == &datasets::invocations() && selects(question.dataset, kindDimension.name))
    if (std::string kind = dimension(kindDimension.name); !kind.empty())
      row.kind = std::move(kind);
  for (const Field& field : question.dataset.fields)
    if (selects(question.dataset, field.name)) {
      const http::Json& value = at(field.group, field.name);
      require(value.is_number() && value.get<double>() >= 0 && value.get<double>() <= 0x1p64, field.name);
      field.store(row, value.get<double>());
    }
  isSampled_ = isSampled_ || row.sampleInterval > 1;
  return row;
}

std::vector<Row> Analytics::page(const Question& question, const Row* first) {
  http::Json variables{{"from", timestamp(question.from)}, {"to", timestamp(question.to)}};
  if (!question.namespaces.empty())
    variables["namespaces"] = question.namespaces;
  if (first)
    variables["namespace"] = first->namespaceId;
  if (first && question.grouping == Grouping::Hour)
    variables["hour"] = timestamp(first->hour);

  const Dataset& dataset = question.dataset;
  const auto dropsField = [&](const Answer& answer) {
    bool isDropped = false;
    for (const Field& field : optionalFieldsOf(dataset))
      if (answer.refuses(field.name) ||
          (answer.refuses(field.group) && std::string_view(field.group) == "avg"))
        isDropped = limits_[&dataset].missing.insert(field.name).second || isDropped;
    return isDropped;
  };
  Answer answer;
  do
    answer = ask(selectionFor(question, first != nullptr), variables);
  while (dropsField(answer));
  if (!answer.errors.empty())
    throw answer.failure();

  const http::Json& groups = answer.account[dataset.name];
  if (!groups.is_array())
    throw ApiError(concat("Cloudflare's analytics answered without the list ", dataset.name));
  std::vector<Row> rows;
  rows.reserve(groups.size());
  for (const http::Json& group : groups)
    rows.push_back(rowOf(question, group));
  return rows;
}

/// There are no cursors, and nothing marks a list that was cut. So a full page is followed by one that starts
/// at its last key, of which it may hold only some kinds.
void Analytics::addPages(const Question& question, std::vector<Row>& rows) {
  constexpr size_t mostPages = 200;
  const auto keyOf = [](const Row& row) { return std::tie(row.namespaceId, row.hour); };
  Row first;
  for (size_t pages = 0;; ++pages) {
    std::vector<Row> some = page(question, pages == 0 ? nullptr : &first);
    const bool isLast =
        some.size() < limits_.at(&question.dataset).pageSize || question.grouping == Grouping::Account;
    if (!isLast) {
      const bool isOrdered = std::ranges::is_sorted(some, {}, keyOf) && keyOf(some.front()) >= keyOf(first);
      first = some.back();
      std::erase_if(some, [&](const Row& it) { return keyOf(it) == keyOf(first); });
      if (!isOrdered || some.empty())
        throw ApiError(concat("the pages of ", question.dataset.name,
                              " do not follow each other, so the list may be cut"));
      if (pages + 1 == mostPages)
        throw ApiError(concat(question.dataset.name, " has more than ", std::to_string(mostPages),
                              " pages; ask for fewer --hours"));
    }
    rows.insert(rows.end(), std::make_move_iterator(some.begin()), std::make_move_iterator(some.end()));
    if (isLast)
      return;
  }
}

std::vector<Row> Analytics::rows(const Question& question) {
  if (!has(question.dataset))
    throw ApiError(concat("this account's analytics do not offer ", question.dataset.name));
  const std::time_t longest =
      std::max<std::time_t>(limits_.at(&question.dataset).longestSeconds / secondsPerHour, 1) *
      secondsPerHour;
  std::vector<Row> rows;
  for (Question part = question; part.from < question.to; part.from = part.to) {
    part.to = std::min(part.from + longest, question.to);
    addPages(part, rows);
  }
  return rows;
}

} // namespace durable::usage
