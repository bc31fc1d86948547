#pragma once

#include "tools/cli/cli.h"

#include <memory>

namespace durable::cli {

/// The host's files, with standard input as the text of one, which need not exist. Throws `UsageError` if the
/// path is a folder or the input cannot be read.
std::shared_ptr<llvm::vfs::FileSystem> withStandardInputAs(const std::string& given, const Host& host);

} // namespace durable::cli
