#pragma once

#include "checks/report/settings.h"
#include "tools/lsp/protocol/inbox.h"

#include <iosfwd>

namespace durable::lsp {

/// Answers the messages of the inbox until `exit`, the end of the input or the end of the editor. Returns
/// whether the client asked for `shutdown` first.
bool serve(Inbox& inbox, std::ostream& out, llvm::vfs::FileSystem& disk, Selection selection);

/// An inbox that a thread fills from standard input for as long as the process lasts.
std::shared_ptr<Inbox> inboxOfStandardInput();

} // namespace durable::lsp
