// Reads paths of Wrangler configs from standard input, one a line. For each it prints a line of JSON: the
// config in force in each environment, or null if the file does not parse.
#include "parsers/config/wrangler.h"

#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

namespace {

using namespace durable;
using Json = nlohmann::json;

Json describe(const config::Environment& environment) {
  Json flags = Json::array();
  for (const config::Value& flag : environment.flags->items)
    flags.push_back(flag.text);
  Json bindings = Json::array();
  for (const config::ObjectBinding& binding : environment.bindings)
    bindings.push_back(Json::array({binding.name, binding.className, binding.scriptName}));
  Json usesSqlite = Json::object();
  for (const config::HostedClass& hosted : environment.classes)
    if (hosted.backend != config::Backend::Unknown)
      usesSqlite[hosted.name] = hosted.backend == config::Backend::Sqlite;
  return Json{{"name", environment.workerName},
              {"main", environment.main->text},
              {"date", environment.date->text},
              {"flags", std::move(flags)},
              {"logs", environment.logsSetting().boolean},
              {"bindings", std::move(bindings)},
              {"usesSqlite", std::move(usesSqlite)}};
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a crash is the right way to fail the comparison.
int main() {
  for (std::string path; std::getline(std::cin, path);) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    const auto config = config::readWranglerConfig(std::make_shared<SourceFile>(path, text.str()));
    Json environments = Json::object();
    for (const config::Environment& environment : config->environments)
      environments[environment.name] = describe(environment);
    std::cout << (config->document.error ? Json() : environments) << '\n';
  }
}
