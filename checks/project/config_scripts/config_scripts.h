#pragma once

#include "checks/files/resolver.h"
#include "parsers/config/wrangler.h"

#include <span>

/// Configs that are code.
namespace durable::config {

/// `cloudflare.config.ts`, `alchemy.run.ts`, `vite.config.mjs` and the like.
bool isConfigScript(std::string_view path);

struct ScriptedConfigs {
  std::vector<std::shared_ptr<const WranglerConfig>> configs;
  /// The Wrangler configs that some of them build on, and so stand in for.
  std::vector<const WranglerConfig*> replaced;
};

/// One config for each Worker that the config scripts among `scripts` define.
ScriptedConfigs readConfigScripts(Resolver& resolver, const std::vector<std::string>& scripts,
                                  std::span<const std::shared_ptr<const WranglerConfig>> wranglerConfigs);

} // namespace durable::config
