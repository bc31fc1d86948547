#include "checks/fixes/edits.h"
#include "checks/fixes/fixes.h"
#include "checks/fixes/layout.h"
#include "checks/platform/compatibility.h"
#include "parsers/text.h"

namespace durable::fixes {
namespace {

using config::Environment;
using config::Value;
using Environments = std::span<const Environment* const>;

class ConfigEditor : Layout {
public:
  explicit ConfigEditor(const config::WranglerConfig& config)
      : Layout(*config.file, config.document.comments), config_(config),
        isToml_(config.file->path().ends_with(".toml")) {}

  /// Adds the flag to the environment's list in force, or starts a list beside its date.
  std::optional<Edit> addFlag(const Environment& environment) const {
    const Value& flags = *environment.flags;
    if (flags)
      return flags.is(Value::Type::Array) ? std::optional(append(flags)) : std::nullopt;
    const bool hasOwnDate = &(*environment.table)["compatibility_date"] == environment.date;
    const Value& table = *environment.date && hasOwnDate ? *environment.table : config_.document.root;
    for (const std::string_view key : {"compatibility_date", "main", "name"})
      if (table[key])
        return startList(table, table[key]);
    return std::nullopt;
  }

  Edit moveDate(const Value& date) const {
    return {config_.at(date.span), quotedLike(date, compatibility::keepAliveDate)};
  }

private:
  std::string quotedLike(const Value& model, std::string_view contents) const {
    const std::string_view quote = text(model.span).starts_with('\'') ? "'" : "\"";
    return concat(quote, contents, quote);
  }

  Edit insert(uint32_t offset, std::string added) const {
    return {config_.at({offset, offset}), std::move(added)};
  }

  /// Adds an item to a list with commas: on a line of its own if `previous` has one.
  Edit addAfter(Span previous, std::string_view item) const {
    const uint32_t next = nextCode(previous.end);
    const bool hasComma = file().text()[next] == ',';
    const std::optional<uint32_t> end = endOfLineAfter(hasComma ? next + 1 : previous.end);
    if (!startsLine(previous.begin) || !end)
      return insert(previous.end, concat(", ", item));
    const std::string line = concat(lineEndAt(previous.begin), indentAt(previous.begin), item);
    if (hasComma)
      return insert(*end, concat(line, ","));
    return {config_.at({previous.end, *end}), concat(",", text({previous.end, *end}), line)};
  }

  Edit append(const Value& list) const {
    if (!list.items.empty())
      return addAfter(list.items.back().span, quotedLike(list.items.back(), compatibility::keepAliveFlag));
    const std::string flag = quotedLike(list, compatibility::keepAliveFlag);
    const uint32_t closing = list.span.end - 1;
    if (!startsLine(closing))
      return insert(list.span.begin + 1, flag);
    const std::string_view indent = indentAt(closing);
    const std::string_view step = indentAt(config_.document.root.items[0].keySpan.begin);
    return insert(lineOf(closing).begin,
                  concat(indent, step.empty() ? "  " : step, flag, lineEndAt(closing)));
  }

  Edit startList(const Value& table, const Value& neighbour) const {
    const std::string list = concat("[", quotedLike(neighbour, compatibility::keepAliveFlag), "]");
    const std::string_view separator = text({neighbour.keySpan.end, neighbour.span.begin});
    if (!isToml_)
      return addAfter(neighbour.entrySpan(),
                      concat("\"compatibility_flags\"", separator == ":" ? ":" : ": ", list));
    const std::string entry = concat("compatibility_flags", separator == "=" ? "=" : " = ", list);
    if (text(table.span).starts_with('{'))
      return addAfter(neighbour.entrySpan(), entry);
    // What comes before the key is its indentation, and the `env.name.` of a dotted key.
    const Span line = lineOf(neighbour.keySpan.begin);
    return insert(lineOf(neighbour.span.end).end,
                  concat(lineEndAt(line.begin), text({line.begin, neighbour.keySpan.begin}), entry));
  }

  const config::WranglerConfig& config_;
  bool isToml_;
};

/// TOML has many ways to write a table, so the result is read back rather than trusted.
bool turnsKeepAliveOn(const config::WranglerConfig& config, const Fix& fix, Environments environments) {
  const auto edited = config::readWranglerConfig(
      std::make_shared<SourceFile>(config.file->path(), textAfter(*config.file, fix.edits)));
  return std::ranges::all_of(environments, [&](const Environment* environment) {
    const auto same = std::ranges::find(edited->environments, environment->name, &Environment::name);
    return same != edited->environments.end() &&
           compatibility::keepAliveIn(*same) == compatibility::KeepAlive::On;
  });
}

bool leaksTimer(const DurableClass& type) {
  constexpr double longTimeout = 60'000;
  const auto leaks = [&](const Step* timer) {
    return (timer->is(Effect::Interval) || timer->value.greatest() >= longTimeout) &&
           fateOf(type, *timer).leaks();
  };
  return std::ranges::any_of(type.steps(Effect::Interval), leaks) ||
         std::ranges::any_of(type.steps(Effect::Timeout), leaks);
}

} // namespace

Fixes enableKeepAlive(const Worker& worker, Environments environments) {
  if (worker.config->dialect != config::Dialect::Wrangler)
    return {};
  const ConfigEditor editor(*worker.config);
  // Keep-alive makes a stray timer cost more, since the timer then holds the object.
  Fix flag{"Add the keep-alive flag", std::ranges::none_of(worker.hostings, [](const Hosting& hosting) {
             return hosting.type && leaksTimer(*hosting.type);
           })};
  for (const Environment* environment : environments)
    if (std::optional<Edit> edit = editor.addFlag(*environment))
      if (std::ranges::find(flag.edits, edit->at, &Edit::at) == flag.edits.end())
        flag.edits.push_back(std::move(*edit));
  std::ranges::sort(flag.edits, std::less(), &Edit::at);

  Fixes fixes;
  if (turnsKeepAliveOn(*worker.config, flag, environments))
    fixes.push_back(std::move(flag));
  if (const Value& date = *environments[0]->date)
    fixes.push_back(
        {concat("Move the date to ", compatibility::keepAliveDate), false, {editor.moveDate(date)}});
  return fixes;
}

} // namespace durable::fixes
