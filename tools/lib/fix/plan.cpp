#include "tools/lib/fix/plan.h"

#include "checks/files/edited_files.h"
#include "checks/files/parallel.h"
#include "checks/fixes/edits.h"
#include "parsers/text.h"
#include "rules/rules.h"

#include <clang/Tooling/Core/Replacement.h>

namespace durable::fix {
namespace {

using clang::tooling::Replacements;

size_t syntaxErrorsIn(const std::string& path, std::string text) {
  const auto file = std::make_shared<SourceFile>(path, std::move(text));
  size_t count = 0;
  onLargeStack([&] {
    count = ir::isScriptPath(path)
                ? ir::lower(file)->problems.size()
                : static_cast<size_t>(config::readWranglerConfig(file)->document.error.has_value());
  });
  return count;
}

class Planner {
public:
  Planner(llvm::vfs::FileSystem& fileSystem, const Analysis& analysis, bool allowsUnsafe,
          const std::set<std::string>& spared)
      : fileSystem_(fileSystem), first_(analysis), allowsUnsafe_(allowsUnsafe), spared_(spared) {}

  Plan plan(const Report& report) {
    // Fixes that overlap take a round each, and no rule's fix undoes another's.
    constexpr int mostRounds = 32;
    bool changed = applyRound(report.findings);
    if (changed)
      noteHidden(report);
    for (int round = 1; changed && round < mostRounds; ++round)
      changed = analyseAndApply();
    for (auto& [path, draft] : drafts_) {
      for (const clang::tooling::Replacement& it : draft.total)
        draft.change.replacements.push_back({it.getOffset(), it.getLength(), it.getReplacementText().str()});
      plan_.changes.push_back(std::move(draft.change));
    }
    return std::move(plan_);
  }

private:
  struct Draft {
    FileChange change;
    Replacements total;
  };

  /// A baseline, say, has taken some findings out of the report, and a later round must leave those alone.
  void noteHidden(const Report& report) {
    for (const Finding& finding : first_.check().findings)
      hidden_.insert(finding.fingerprint);
    for (const Finding& finding : report.findings) {
      hidden_.erase(finding.fingerprint);
      reported_.insert(finding.fingerprint);
    }
  }

  bool analyseAndApply() {
    FileEdits edits;
    for (const auto& [path, draft] : drafts_)
      edits[path] = draft.change.after;
    const auto edited = withEdits(fileSystem_, std::move(edits));
    Request request = first_.request();
    request.cache = nullptr;
    const Analysis analysis(*edited, std::move(request), rules::all());
    std::vector<Finding> findings = analysis.check().findings;
    std::erase_if(findings, [&](const Finding& it) {
      return hidden_.contains(it.fingerprint) ||
             (!reported_.contains(it.fingerprint) && !drafts_.contains(it.at.file->path()));
    });
    withholdFixes(findings, spared_);
    return applyRound(findings);
  }

  bool applyRound(const std::vector<Finding>& findings) {
    fixes::Batch batch;
    std::map<const SourceFile*, size_t> counts;
    plan_.unsafeLeft = 0;
    for (const Finding& finding : findings) {
      const Fix* fix = fixes::preferredFix(finding, allowsUnsafe_);
      plan_.unsafeLeft += !fix && !finding.fixes.empty() ? 1 : 0;
      if (fix && batch.add(*fix))
        ++counts[fix->edits[0].at.file];
    }
    std::map<const SourceFile*, Replacements> byFile;
    for (const Edit& edit : batch.edits()) {
      const SourceFile& file = *edit.at.file;
      const unsigned offset = edit.at.span.begin + fixes::textOffset(file);
      // A batch holds no edits that conflict.
      llvm::cantFail(
          byFile[&file].add({file.path(), offset, edit.at.span.end - edit.at.span.begin, edit.text}));
    }
    bool changed = false;
    for (const auto& [file, replacements] : byFile)
      changed |= apply(*file, replacements, counts[file]);
    return changed;
  }

  bool apply(const SourceFile& file, const Replacements& replacements, size_t count) {
    const std::string& path = file.path();
    if (std::ranges::any_of(plan_.refused, [&](const auto& it) { return it.first == path; }))
      return false;
    const std::string before = file.bytes();
    std::string after = llvm::cantFail(clang::tooling::applyAllReplacements(before, replacements));
    if (syntaxErrorsIn(path, after) > syntaxErrorsIn(path, before)) {
      plan_.refused.emplace_back(path, "the result would not parse, which is a fault in durable-tidy");
      return false;
    }
    Draft& draft = drafts_.try_emplace(path, Draft{{path, before}}).first->second;
    draft.change.after = std::move(after);
    draft.change.fixes += count;
    draft.total = draft.total.merge(replacements);
    return true;
  }

  llvm::vfs::FileSystem& fileSystem_;
  const Analysis& first_;
  bool allowsUnsafe_;
  const std::set<std::string>& spared_;
  std::set<std::string> reported_;
  std::set<std::string> hidden_;
  std::map<std::string, Draft> drafts_;
  Plan plan_;
};

} // namespace

Plan planFixes(llvm::vfs::FileSystem& fileSystem, const Analysis& analysis, const Report& report,
               bool allowsUnsafe, const std::set<std::string>& spared) {
  return Planner(fileSystem, analysis, allowsUnsafe, spared).plan(report);
}

std::set<std::string> withholdFixes(std::vector<Finding>& findings, const std::set<std::string>& files) {
  std::set<std::string> spared;
  for (Finding& finding : findings)
    std::erase_if(finding.fixes, [&](const Fix& fix) {
      const auto edit =
          std::ranges::find_if(fix.edits, [&](const Edit& it) { return files.contains(it.at.file->path()); });
      if (edit != fix.edits.end())
        spared.insert(edit->at.file->path());
      return edit != fix.edits.end();
    });
  return spared;
}

} // namespace durable::fix
