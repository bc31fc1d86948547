#include "tools/lsp/features/actions.h"

#include "checks/files/parallel.h"
#include "checks/fixes/edits.h"
#include "checks/fixes/layout.h"
#include "parsers/text.h"

#include <iterator>

namespace durable::lsp {
namespace {

/// The protocol cannot ask the user for text. The VS Code extension looks for these words, and does.
constexpr std::string_view reasonPlaceholder = "TODO: give the reason";

/// False if the edit's place is in a template, in JSX or in another comment.
bool makesComment(const Edit& edit) {
  const SourceFile& file = *edit.at.file;
  const auto edited = std::make_shared<SourceFile>(file.path(), fixes::textAfter(file, {&edit, 1}));
  const size_t start = edit.at.span.begin + edit.text.find('/');
  bool isComment = false;
  onLargeStack([&] {
    const auto module = ir::lower(edited);
    isComment = std::ranges::count(module->comments, start, &Span::begin) > 0;
  });
  return isComment;
}

Edit suppressionOf(const Finding& finding) {
  const SourceFile& file = *finding.at.file;
  const fixes::Layout layout(file, {});
  const uint32_t begin = finding.at.span.begin;
  const uint32_t lineStart = layout.lineOf(begin).begin;
  const std::string words = concat(finding.rule, " -- ", reasonPlaceholder);
  Edit above{{&file, {lineStart, lineStart}},
             concat(layout.indentAt(begin), file.path().ends_with(".toml") ? "#" : "//",
                    " durable-tidy-disable-next-line ", words, layout.lineEndAt(begin))};
  if (!ir::isScriptPath(file.path()) || makesComment(above))
    return above;
  return {{&file, {begin, begin}}, concat("/* durable-tidy-disable-line ", words, " */ ")};
}

bool isEditable(const Workspace& workspace, Location at) {
  const Document* document = workspace.document(at.file->path());
  return !at.file->text().empty() && (!document || !document->isHalfTyped());
}

bool isApplicable(const Workspace& workspace, const Fix& fix) {
  return std::ranges::all_of(fix.edits, [&](const Edit& edit) { return isEditable(workspace, edit.at); });
}

} // namespace

std::vector<Action> actionsAt(const Workspace& workspace, std::string_view path, Range range) {
  std::vector<Action> actions;
  std::vector<Action> suppressions;
  fixes::Batch safeFixes;
  for (const Finding* finding : workspace.findingsIn(path)) {
    const Fix* safe = fixes::preferredFix(*finding, false);
    if (safe && isApplicable(workspace, *safe))
      safeFixes.add(*safe);
    if (const std::optional<Spot> spot = workspace.spotOf(finding->at); !spot || !spot->range.touches(range))
      continue;
    for (const Fix& fix : finding->fixes)
      if (isApplicable(workspace, fix))
        actions.push_back({concat(fix.title, fix.isSafe ? "" : " (review the result)"), quickFixKind, finding,
                           &fix == safe, fix.edits});
    if (!finding->rule.ends_with("-suppression") && isEditable(workspace, finding->at))
      suppressions.push_back({concat("Suppress ", finding->rule, " here, with a reason"),
                              quickFixKind,
                              finding,
                              false,
                              {suppressionOf(*finding)}});
  }
  std::ranges::move(suppressions, std::back_inserter(actions));
  if (!safeFixes.edits().empty())
    actions.push_back({"Apply all safe durable-tidy fixes", fixAllKind, nullptr, false, safeFixes.edits()});
  return actions;
}

} // namespace durable::lsp
