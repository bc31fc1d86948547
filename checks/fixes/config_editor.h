#pragma once

#include "checks/files/cache/store.h"
#include "checks/fixes/layout.h"
#include "checks/report/finding.h"
#include "parsers/config/wrangler.h"

#include <functional>

namespace durable::fixes {

/// Adds to a Wrangler config in the style of what is there. In an item to add, `\n` ends a line and a tab is
/// a level of indentation; where the neighbours share a line, they become a space.
class ConfigEditor : public Layout {
public:
  explicit ConfigEditor(const config::WranglerConfig& config)
      : Layout(*config.file, config.document.comments), config_(config) {}

  /// A config that is code may take a value from anywhere, and share it with anything. Each fix is read
  /// back with all the environments, and each environment may have fixes, so their number is limited.
  static bool canEdit(const config::WranglerConfig& config) {
    constexpr size_t mostEnvironments = 50;
    return config.dialect == config::Dialect::Wrangler && config.environments.size() <= 1 + mostEnvironments;
  }
  /// Where the last key or value in a table ends.
  static uint32_t endOf(const config::Value& value);
  bool isToml() const { return file().path().ends_with(".toml"); }
  std::string quotedLike(const config::Value& model, std::string_view contents) const;
  /// `"key": value` or `key = value`.
  std::string entry(std::string_view key, std::string_view value) const;

  Edit replace(Span span, std::string text) const { return {config_.at(span), std::move(text)}; }
  Edit insert(uint32_t offset, std::string text) const { return replace({offset, offset}, std::move(text)); }
  /// Adds an item at the end of something in brackets or braces.
  Edit append(const config::Value& list, std::string_view item) const;
  /// Adds an entry to a table, after its member `neighbour`.
  Edit addBeside(const config::Value& table, const config::Value& neighbour, std::string_view entry) const;

  /// Reads the edited config back, since TOML has many ways to write a table, and tests an environment.
  bool achieves(const Fix& fix, const config::Environment& environment,
                const std::function<bool(const config::Environment&)>& wanted,
                cache::Store* store = nullptr) const;

private:
  Edit addAfter(Span previous, std::string_view item) const;
  std::string_view indentStep() const;
  std::string onNewLine(uint32_t near, std::string_view indent, std::string_view item) const;

  const config::WranglerConfig& config_;
};

/// The member of a table that a new setting of the Worker looks best after. Absent if there is none.
const config::Value& lastBasicSetting(const config::Value& table);

} // namespace durable::fixes
