#pragma once

#include "tools/lsp/workspace/workspace.h"

namespace durable::lsp {

constexpr std::string_view quickFixKind = "quickfix";
constexpr std::string_view fixAllKind = "source.fixAll.durable-tidy";

struct Action {
  std::string title;
  std::string_view kind;
  /// The finding that it settles, if it is about one.
  const Finding* finding = nullptr;
  bool isPreferred = false;
  std::vector<Edit> edits;
};

/// The fixes and suppressions for the findings that the range touches, and the fixing of the whole file.
/// Text that is half-typed gets no edits.
std::vector<Action> actionsAt(const Workspace& workspace, std::string_view path, Range range);

} // namespace durable::lsp
