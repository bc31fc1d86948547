#include "tools/lsp/features/handshake.h"

#include "parsers/text.h"
#include "tools/lsp/features/actions.h"

#include <nlohmann/json.hpp>

namespace durable::lsp {
namespace {

bool lists(const Json& array, std::string_view wanted) {
  return array.is_array() && std::find(array.begin(), array.end(), Json(wanted)) != array.end();
}

} // namespace

const Json& lookUp(const Json& root, std::string_view dottedPath) {
  static const Json none;
  const Json* value = &root;
  for (const std::string_view key : split(dottedPath, '.'))
    value = value->contains(key) ? &value->at(key) : &none;
  return *value;
}

Client clientOf(const Json& initializeParams) {
  const auto capability = [&](std::string_view path) -> const Json& {
    return lookUp(lookUp(initializeParams, "capabilities"), path);
  };
  return {.offersUtf8 = lists(capability("general.positionEncodings"), "utf-8"),
          .pulls = capability("textDocument.diagnostic").is_object() &&
                   capability("workspace.diagnostics.refreshSupport") == true,
          .watchesFiles = capability("workspace.didChangeWatchedFiles.dynamicRegistration") == true,
          .rendersMarkdown = lists(capability("textDocument.hover.contentFormat"), "markdown"),
          .takesActions = capability("textDocument.codeAction.codeActionLiteralSupport").is_object(),
          .checksVersions = capability("workspace.workspaceEdit.documentChanges") == true};
}

Json initializeResult(const Client& client) {
  Json capabilities = Json::parse(R"({
    "textDocumentSync": {"openClose": true, "change": 2, "willSave": true, "save": true},
    "hoverProvider": true,
    "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}}})");
  capabilities["positionEncoding"] = client.offersUtf8 ? "utf-8" : "utf-16";
  if (client.takesActions)
    capabilities["codeActionProvider"]["codeActionKinds"] = Json::array({quickFixKind, fixAllKind});
  if (client.pulls)
    capabilities["diagnosticProvider"] = {
        {"identifier", "durable-tidy"}, {"interFileDependencies", true}, {"workspaceDiagnostics", false}};
  return {{"capabilities", std::move(capabilities)},
          {"serverInfo", {{"name", "durable-tidy"}, {"version", DURABLE_VERSION}}}};
}

Json watcherRegistration() {
  return Json::parse(R"({"registrations": [{
    "id": "files", "method": "workspace/didChangeWatchedFiles",
    "registerOptions": {"watchers": [
      {"globPattern": "**/*.{js,mjs,cjs,jsx,ts,mts,cts,tsx,json,jsonc,toml,sql}"},
      {"globPattern": "**/{.gitignore,pnpm-workspace.yaml,.yarnrc.yml}"}]}}]})");
}

} // namespace durable::lsp
