#include "checks/files/paths.h"
#include "checks/fixes/fixes.h"
#include "checks/platform/compatibility.h"
#include "checks/platform/flags.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

bool isTemplateName(const SourceFile& file) {
  return std::ranges::any_of(wordsOf(paths::name(file.path())), [](const std::string& word) {
    return isOneOf(word, {"template", "example", "sample"});
  });
}

/// `<DATE>`, `${date}`, `{{ date }}`, `__DATE__`, `YYYY-MM-DD`: something to fill in before Wrangler reads
/// it.
bool isPlaceholder(std::string_view text) {
  return text.find_first_of("<{$%") != std::string_view::npos || text.starts_with("__") ||
         std::ranges::count_if(text, [](char c) { return c >= 'A' && c <= 'Z'; }) > std::ssize(text) / 2;
}

void checkSyntax(const config::WranglerConfig& config, const Problem& error, Context& context) {
  const SourceFile& file = *config.file;
  const std::string_view line = file.text(file.line(file.position(error.span.begin).line));
  const bool isTemplate =
      isTemplateName(file) || contains(line, "{{") || contains(line, "${") || contains(line, "<%");
  context.report({
      .at = config.at(error.span),
      .message = concat("this config does not parse: ", error.message),
      .label = "Wrangler stops here",
      .help = "correct the syntax; until then this Worker's settings are not checked",
      .severity = isTemplate ? Severity::Note : Severity::Error,
  });
}

/// Judges the settings in force in one environment.
class Settings {
public:
  Settings(const config::WranglerConfig& config, const config::Environment& environment, Context& context)
      : config_(config), environment_(environment), context_(context) {}

  void checkDate() const {
    const config::Value& date = *environment_.date;
    if (!date || date.is(config::Value::Type::Unknown))
      return;
    if (date.is(config::Value::Type::Date))
      refuse(date, "Wrangler refuses a compatibility date without quotes", "put the date in quotes",
             fixes::quoteDate(config_, date));
    else if (isPlaceholder(date.text))
      remark(date, "the compatibility date is a placeholder, so what depends on the date is not checked",
             "nothing to do if it is filled in before Wrangler reads it");
    else if (!compatibility::isCalendarDate(date.text))
      refuse(date, "this is not a compatibility date that the runtime accepts",
             "write it as a string of the form `YYYY-MM-DD`");
    else if (date.text > compatibility::latestDate())
      refuse(date,
             concat("compatibility date ", date.text, " is in the future, so the runtime refuses to start"),
             "use a date no later than today's, in UTC");
  }

  void checkBindings() const {
    const config::Value& objects = (*environment_.table)["durable_objects"];
    const auto isNot = [](const config::Value& it, config::Value::Type type) {
      return it && !it.is(type) && !it.is(config::Value::Type::Unknown) && !it.is(config::Value::Type::Null);
    };
    if (config_.dialect == config::Dialect::Wrangler &&
        (isNot(objects, config::Value::Type::Object) ||
         isNot(objects["bindings"], config::Value::Type::Array)))
      refuse(objects, "Wrangler refuses `durable_objects` that has no list of `bindings`",
             "put the entries in `durable_objects.bindings`, each with a `name` and a `class_name`");
  }

  void checkFlags() const {
    const config::Value& flags = *environment_.flags;
    if (flags && !flags.is(config::Value::Type::Array) && !flags.is(config::Value::Type::Unknown)) {
      refuse(flags, "Wrangler refuses `compatibility_flags` that are not a list", "write a list of strings");
      return;
    }
    for (const config::Value& flag : flags.items) {
      if (flag.is(config::Value::Type::Unknown))
        continue;
      const CompatibilityFlag* known = findFlag(flag.text);
      if (!flag.is(config::Value::Type::String))
        refuse(flag, "Wrangler refuses a compatibility flag that is not a string", "put its name in quotes");
      else if (environment_.flag(flag.text) != &flag)
        refuse(flag, concat(ticked(flag.text), " is listed twice, so the runtime refuses to start"),
               "remove this one", fixes::removeRepeatedFlag(config_, flag));
      else if (!known)
        checkUnknownFlag(flag);
      else if (flag.text == known->disableName && environment_.flag(known->name))
        refuse(flag,
               concat(ticked(flag.text), " contradicts ", ticked(known->name),
                      ", so the runtime refuses to start"),
               "keep only one of the two");
    }
  }

private:
  void checkUnknownFlag(const config::Value& flag) const {
    const std::string_view meant = flagMisspeltAs(flag.text);
    if (meant.empty()) {
      remark(flag,
             isPlaceholder(flag.text)
                 ? "this compatibility flag is a placeholder, so it is not checked"
                 : concat(ticked(flag.text), " is not a flag of workerd ", workerdVersion()),
             "nothing to do if the runtime that you deploy to knows the flag; otherwise it refuses to start");
      return;
    }
    refuse(flag, concat(ticked(flag.text), " is not a compatibility flag, so the runtime refuses to start"),
           concat("did you mean ", ticked(meant), "?"),
           environment_.flag(meant) ? fixes::Fixes() : fixes::respellFlag(config_, flag, meant));
  }

  void refuse(const config::Value& cause, std::string message, std::string help,
              std::vector<Fix> fixes = {}) const {
    context_.report({.at = config_.at(cause.span),
                     .message = std::move(message),
                     .label = "refused",
                     .help = std::move(help),
                     .severity = isTemplateName(*config_.file) ? Severity::Note : Severity::Error,
                     .environments = {environmentName(environment_)},
                     .fixes = std::move(fixes)});
  }

  void remark(const config::Value& cause, std::string message, std::string help) const {
    context_.report({.at = config_.at(cause.span),
                     .message = std::move(message),
                     .label = "not checked",
                     .help = std::move(help),
                     .severity = Severity::Note,
                     .environments = {environmentName(environment_)}});
  }

  const config::WranglerConfig& config_;
  const config::Environment& environment_;
  Context& context_;
};

void checkInvalidConfig(const Worker& worker, Context& context) {
  if (const std::optional<Problem>& error = worker.config->document.error)
    checkSyntax(*worker.config, *error, context);
  for (const config::Environment* environment : worker.environments) {
    const Settings settings(*worker.config, *environment, context);
    settings.checkDate();
    settings.checkFlags();
    settings.checkBindings();
  }
}

} // namespace

Rule invalidConfig() {
  return {.name = "invalid-config",
          .summary = "Wrangler or the runtime would refuse this config.",
          .severity = Severity::Error,
          .checkWorker = checkInvalidConfig};
}

} // namespace durable::rules
