// Reads paths of Wrangler configs from standard input, one a line. For each it prints a line of JSON: the
// config in force in each environment, or null if the file does not parse.
#include "parsers/config/wrangler.h"

#include <fstream>
#include <iostream>
#include <llvm/Support/JSON.h>
#include <sstream>

namespace {

using namespace durable;
namespace json = llvm::json;

json::Value describe(const config::Environment& environment) {
  json::Array flags;
  for (const config::Value& flag : environment.flags->items)
    flags.push_back(flag.text);
  json::Array bindings;
  for (const config::ObjectBinding& binding : environment.bindings)
    bindings.push_back(json::Array{binding.name, binding.className, binding.scriptName});
  json::Object usesSqlite;
  for (const config::HostedClass& hosted : environment.classes)
    if (hosted.backend != config::Backend::Unknown)
      usesSqlite[hosted.name] = hosted.backend == config::Backend::Sqlite;
  return json::Object{{"name", environment.workerName},
                      {"main", environment.main->text},
                      {"date", environment.date->text},
                      {"flags", std::move(flags)},
                      {"logs", environment.logsSetting().boolean},
                      {"bindings", std::move(bindings)},
                      {"usesSqlite", std::move(usesSqlite)}};
}

} // namespace

int main() {
  for (std::string path; std::getline(std::cin, path);) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    const auto config = config::readWranglerConfig(std::make_shared<SourceFile>(path, text.str()));
    json::Object environments;
    for (const config::Environment& environment : config->environments)
      environments[environment.name] = describe(environment);
    llvm::outs() << (config->document.error ? json::Value(nullptr) : std::move(environments)) << '\n';
  }
}
