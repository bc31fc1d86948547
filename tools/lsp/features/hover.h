#pragma once

#include "tools/lsp/workspace/workspace.h"

namespace durable::lsp {

struct Hover {
  std::string text;
  Range range;
};

/// Explains the findings at the point, and a `compatibility_date` there.
std::optional<Hover> hoverAt(const Workspace& workspace, std::string_view path, Point point, bool inMarkdown);

} // namespace durable::lsp
