#include "tools/cli/review.h"

#include "parsers/text.h"
#include "tools/lib/output/formats.h"

namespace durable::cli {

ExitStatus runReview(review::Options options, const PricingOptions& pricing, Host& host) {
  requireChoice("--format", options.format, output::formatNames());
  if (!options.target.forge.empty())
    requireChoice("--forge", options.target.forge, {"github", "gitlab"});
  options.pricing = pricingOf(pricing, host);
  Files files(host.fileSystem);
  options.target = review::completeTarget(options.target, variable, files, options.isDryRun);
  options.request.workingFolder = host.workingFolder;
  options.paint = {host.useColour};
  return review::run(options, host.out, host.err) ? HasFindings : Clean;
}

} // namespace durable::cli
