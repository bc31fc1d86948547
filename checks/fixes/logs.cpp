#include "checks/fixes/config_editor.h"
#include "checks/fixes/fixes.h"
#include "parsers/text.h"

namespace durable::fixes {
namespace {

using config::Value;

std::optional<Edit> turnOn(const config::WranglerConfig& config, const config::Environment& environment) {
  const ConfigEditor editor(config);
  if (const Value& setting = environment.logsSetting())
    return editor.replace(setting.span, "true");
  const std::string enabled = editor.entry("enabled", "true");
  const Value& block = *environment.observability;
  if (block && editor.text(block.span).starts_with('{'))
    return editor.append(block, enabled);
  const Value& table = block ? block : config.document.root;
  const Value& neighbour = block ? block["head_sampling_rate"] : lastBasicSetting(table);
  if (!neighbour)
    return std::nullopt;
  return editor.addBeside(table, neighbour,
                          block ? enabled : editor.entry("observability", concat("{ ", enabled, " }")));
}

} // namespace

Fixes enableLogs(const Worker& worker, const config::Environment& environment) {
  if (!ConfigEditor::canEdit(*worker.config))
    return {};
  const std::optional<Edit> edit = turnOn(*worker.config, environment);
  if (!edit)
    return {};
  // Logs are billed, and may hold what must not be kept.
  const Fix fix{"Turn logs on", false, {*edit}};
  const auto keepsLogs = [](const config::Environment& edited) { return edited.logsSetting().boolean; };
  return ConfigEditor(*worker.config).achieves(fix, environment, keepsLogs) ? Fixes{fix} : Fixes();
}

} // namespace durable::fixes
