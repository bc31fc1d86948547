#include "tools/clang-tidy/diagnostics.h"

#include "checks/fixes/edits.h"
#include "parsers/text.h"
#include "tools/lib/output/terminal.h"

#include <clang-tidy/ClangTidyDiagnosticConsumer.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <map>

namespace durable::tidy {
namespace {

using clang::CharSourceRange;
using clang::DiagnosticIDs;

class Emitter {
public:
  Emitter(clang::tidy::ClangTidyContext& context, clang::SourceManager& sources)
      : context_(context), sources_(sources) {}

  void emit(const Finding& finding) {
    const Fix* safe = fixes::preferredFix(finding, false);
    // Never an error: clang-tidy takes one for a failure to compile, and then applies no fixes.
    const auto level = finding.severity == Severity::Note ? DiagnosticIDs::Remark : DiagnosticIDs::Warning;
    say(finding, finding.at, level, finding.message, safe);
    for (const Evidence& step : finding.evidence)
      say(finding, step.at, DiagnosticIDs::Note, step.message);
    if (finding.cost)
      say(finding, finding.at, DiagnosticIDs::Note, concat("cost: ", finding.cost->summary()));
    if (!finding.help.empty())
      say(finding, finding.at, DiagnosticIDs::Note, concat("help: ", finding.help));
    // `--fix-notes` applies a fix on a note, provided that there is only one.
    if (const Fix* unsafe = safe ? nullptr : fixes::preferredFix(finding, true))
      say(finding, finding.at, DiagnosticIDs::Note, concat("unsafe fix: ", unsafe->title), unsafe);
  }

private:
  void say(const Finding& finding, Location at, DiagnosticIDs::Level level, std::string_view message,
           const Fix* fix = nullptr) {
    const CharSourceRange range = rangeOf(at);
    std::vector<clang::FixItHint> hints;
    for (const Edit& edit : fix ? std::span(fix->edits) : std::span<const Edit>())
      hints.push_back(clang::FixItHint::CreateReplacement(rangeOf(edit.at), edit.text));
    const std::string check = checkName(finding.rule);
    // The message is an argument, since a `%` in it would be read as a placeholder.
    if (range.isValid())
      context_.diag(check, range.getBegin(), "%0", level) << output::printable(message) << range << hints;
    else
      context_.diag(check, "%0", level) << output::printable(concat(at.file->path(), ": ", message));
  }

  /// Invalid in a file that cannot be read.
  CharSourceRange rangeOf(Location at) {
    const auto [entry, isNew] = starts_.try_emplace(at.file);
    if (isNew)
      entry->second = load(*at.file);
    const clang::SourceLocation start = entry->second;
    return start.isInvalid() ? CharSourceRange()
                             : CharSourceRange::getCharRange(start.getLocWithOffset(at.span.begin),
                                                             start.getLocWithOffset(at.span.end));
  }

  /// Where the file's text begins. With no `#include` leading to it, it passes clang-tidy's header filter.
  clang::SourceLocation load(const SourceFile& file) {
    const auto entry = sources_.getFileManager().getOptionalFileRef(file.path(), true);
    if (!entry || static_cast<size_t>(entry->getSize()) != file.text().size() + fixes::textOffset(file))
      return {};
    const clang::FileID id = sources_.createFileID(*entry, {}, clang::SrcMgr::C_User);
    return sources_.getLocForStartOfFile(id).getLocWithOffset(fixes::textOffset(file));
  }

  clang::tidy::ClangTidyContext& context_;
  clang::SourceManager& sources_;
  std::map<const SourceFile*, clang::SourceLocation> starts_;
};

} // namespace

std::string checkName(std::string_view rule) {
  return concat("durable-", rule);
}

void emit(const std::vector<Finding>& findings, clang::tidy::ClangTidyContext& context,
          clang::SourceManager& sources) {
  Emitter emitter(context, sources);
  for (const Finding& finding : findings)
    emitter.emit(finding);
}

} // namespace durable::tidy
