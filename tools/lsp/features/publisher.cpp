#include "tools/lsp/features/publisher.h"

#include "tools/lsp/features/answers.h"

#include <llvm/Support/xxhash.h>
#include <nlohmann/json.hpp>

namespace durable::lsp {

Publisher::Sent Publisher::describe(std::string_view path, const Json& diagnostics) const {
  const Document* open = workspace_.document(path);
  return {workspace_.uriFor(path), open ? std::optional(open->version()) : std::nullopt,
          std::to_string(llvm::xxHash64(serialized(diagnostics)))};
}

Json Publisher::takeUpdates(bool clientPulls) {
  std::set<std::string> paths;
  for (const auto& [path, findings] : workspace_.findingsByPath())
    paths.insert(path);
  for (const auto& [path, document] : workspace_.documents())
    if (clientPulls)
      paths.erase(path);
    else
      paths.insert(path);

  Json updates = Json::array();
  // An open document's URI is spelled as the client spells it, which may not be as it was before.
  std::erase_if(pushed_, [&](const auto& entry) {
    if (paths.contains(entry.first) && entry.second.uri == workspace_.uriFor(entry.first))
      return false;
    updates.push_back({{"uri", entry.second.uri}, {"diagnostics", Json::array()}});
    return true;
  });
  for (const std::string& path : paths) {
    Json diagnostics = diagnosticsIn(workspace_, path);
    const Sent now = describe(path, diagnostics);
    if (std::exchange(pushed_[path], now) == now)
      continue;
    updates.push_back({{"uri", now.uri}, {"diagnostics", std::move(diagnostics)}});
    if (now.version)
      updates.back()["version"] = *now.version;
  }
  return updates;
}

Json Publisher::pull(const Json& params) {
  const std::string path = pathFrom(params);
  Json diagnostics = diagnosticsIn(workspace_, path);
  const Sent& now = pulled_[path] = describe(path, diagnostics);
  if (params.contains("previousResultId") && params.at("previousResultId") == now.digest)
    return {{"kind", "unchanged"}, {"resultId", now.digest}};
  return {{"kind", "full"}, {"resultId", now.digest}, {"items", std::move(diagnostics)}};
}

bool Publisher::takeNeedToPull() {
  bool isNeeded = false;
  std::erase_if(pulled_, [&](const auto& entry) {
    if (!workspace_.document(entry.first))
      return true;
    const Sent now = describe(entry.first, diagnosticsIn(workspace_, entry.first));
    const bool isOutdated = now.version == entry.second.version && now.digest != entry.second.digest;
    isNeeded |= isOutdated;
    return isOutdated;
  });
  return isNeeded;
}

} // namespace durable::lsp
