#include "tools/cli/review.h"

#include "parsers/text.h"
#include "tools/lib/output/formats.h"

#include <cstdlib>

namespace durable::cli {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

} // namespace

ExitStatus runReview(review::Options options, Host& host) {
  requireChoice("--format", options.format, output::formatNames());
  if (!options.target.forge.empty())
    requireChoice("--forge", options.target.forge, {"github", "gitlab"});
  Files files(host.fileSystem);
  options.target = review::completeTarget(options.target, variable, files, options.isDryRun);
  options.request.workingFolder = host.workingFolder;
  options.paint = {host.useColour};
  return review::run(options, host.out, host.err) ? HasFindings : Clean;
}

} // namespace durable::cli
