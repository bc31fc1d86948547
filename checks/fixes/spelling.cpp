#include "checks/fixes/config_editor.h"
#include "checks/fixes/fixes.h"
#include "parsers/text.h"

namespace durable::fixes {

Fixes quoteDate(const config::WranglerConfig& config, const config::Value& date) {
  return {{"Quote the date", true, {{config.at(date.span), concat("\"", date.text, "\"")}}}};
}

Fixes respellFlag(const config::WranglerConfig& config, const config::Value& flag, std::string_view meant) {
  const size_t at = config.at(flag.span).text().find(flag.text);
  if (at == std::string_view::npos)
    return {};
  const auto begin = static_cast<uint32_t>(flag.span.begin + at);
  const Span name{begin, static_cast<uint32_t>(begin + flag.text.size())};
  return {{concat("Write ", meant), false, {{config.at(name), std::string(meant)}}}};
}

Fixes removeRepeatedFlag(const config::WranglerConfig& config, const config::Value& item) {
  const Span previous = std::prev(&item)->span;
  if (config.at(previous).file != config.at(item.span).file || previous.end > item.span.begin ||
      trim(config.at({previous.end, item.span.begin}).text()) != ",")
    return {};
  // In code, the list may be a constant that another Worker uses too.
  return {{"Remove the repeated flag",
           ConfigEditor::canEdit(config),
           {{config.at({previous.end, item.span.end}), ""}}}};
}

} // namespace durable::fixes
