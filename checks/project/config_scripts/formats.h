#pragma once

#include "checks/project/config_scripts/constants.h"

/// Each format's reader gives what its script says in the shape of a Wrangler config, so that the rules have
/// only one shape to judge.
namespace durable::config {

struct ScriptedWorker {
  Value root;
  /// The Wrangler config that it adds to and stands in for, if any.
  const WranglerConfig* base = nullptr;
  /// What cannot be known, beyond the values of `root` that say so.
  std::vector<Problem> unknowns;
};

using WranglerConfigs = std::span<const std::shared_ptr<const WranglerConfig>>;

struct ScriptFormat {
  /// The file's name, without its extension.
  std::string_view stem;
  /// A file that does not mention it is not worth parsing.
  std::string_view package;
  Dialect dialect;
  Constants::Helper helper;
  std::vector<ScriptedWorker> (*read)(Constants& constants, WranglerConfigs others);
};

ScriptFormat cloudflareConfig();
ScriptFormat alchemy();
ScriptFormat vitePlugin();

/// The settings that `cloudflare.config.ts` and Alchemy spell alike. `folder` is what `entrypoint` is
/// relative to, seen from the script's own.
Value settingsOf(const Value& worker, const Constants& constants, const Value& folder = {});

/// The `observability` table with `enabled` set.
Value withLogsOn(Value observability);

/// Gathers the bindings that the rules ask about.
class Bindings {
public:
  /// `host` is absent for a class of this Worker.
  void addObject(const Value& binding, const Value& className, const Value& host);
  void addService(const Value& binding);
  void addVersion(const Value& binding);
  /// `all` is the script's table of bindings. Any that it leaves unknown may be a Durable Object's.
  void moveInto(Value& root, const Value& all) &&;

private:
  std::vector<Value> objects_;
  std::vector<Value> services_;
  Value version_;
};

} // namespace durable::config
