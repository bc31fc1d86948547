#include "tools/cli/snapshots.h"

#include "checks/files/paths.h"
#include "parsers/text.h"
#include "tools/usage/snapshot_file.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace durable::cli {
namespace {

double objectCount(const std::string& given) {
  constexpr uint64_t most = 1'000'000'000'000;
  uint64_t count = 0;
  if (llvm::StringRef(given).getAsInteger(10, count) || count == 0 || count > most)
    throw UsageError(concat("--objects needs a whole number from 1 to ", std::to_string(most),
                            " in plain digits, not ", ticked(given)));
  return static_cast<double>(count);
}

/// Not through `Files`, whose limit is for source code.
std::unique_ptr<llvm::MemoryBuffer> contentsOf(const std::string& name, const Host& host) {
  const std::string path = paths::join(host.workingFolder, name);
  const auto status = host.fileSystem.status(path);
  if (status && !status->isRegularFile())
    throw UsageError(concat(ticked(name), " is not a file"));
  if (status && status->getSize() > usage::mostSnapshotBytes)
    throw UsageError(concat(ticked(name), " is larger than the limit of ",
                            std::to_string(usage::mostSnapshotBytes >> 20), " MB for a snapshot"));
  auto contents = host.fileSystem.getBufferForFile(path);
  if (!contents)
    throw UsageError(concat(ticked(name), " could not be read (", contents.getError().message(), ")"));
  return std::move(*contents);
}

} // namespace

usage::Pricing pricingOf(const PricingOptions& options, const Host& host) {
  usage::Pricing pricing;
  if (!options.objects.empty())
    pricing.objects = objectCount(options.objects);
  if (!options.usageFile.empty())
    pricing.snapshot = loadSnapshot(options.usageFile, host);
  return pricing;
}

std::shared_ptr<const usage::Snapshot> loadSnapshot(const std::string& name, const Host& host) {
  return std::make_shared<const usage::Snapshot>(
      usage::readSnapshot(contentsOf(name, host)->getBuffer(), name));
}

void requireReplaceable(const std::string& name, const Host& host) {
  if (!host.fileSystem.exists(paths::join(host.workingFolder, name)))
    return;
  const auto contents = contentsOf(name, host);
  if (contents->getBufferSize() > 0 && !usage::isSnapshot(contents->getBuffer()))
    throw UsageError(concat(ticked(name), " is not a snapshot of usage, so --save left it alone"));
}

} // namespace durable::cli
