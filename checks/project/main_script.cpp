#include "checks/project/main_script.h"

#include "checks/files/paths.h"
#include "parsers/text.h"

namespace durable {
namespace {

bool isBuilt(std::string_view path, std::string_view folder) {
  const std::string relative = paths::relative(path, folder);
  return std::ranges::any_of(split(relative, '/'), isBuildOutputFolder) && !path.ends_with(".ts");
}

} // namespace

std::string mainScriptOf(const Project& project, const Worker& worker,
                         const config::Environment& environment) {
  const std::string& main = environment.main->text;
  const std::string path =
      main.empty() ? "" : project.resolver().scriptAt(paths::join(worker.folder(), main));
  return path.empty() || isBuilt(path, worker.folder()) ? "" : path;
}

std::string pythonMainOf(const Worker& worker, const config::Environment& environment) {
  const std::string& main = environment.main->text;
  return main.ends_with(".py") ? paths::join(worker.folder(), main) : "";
}

} // namespace durable
