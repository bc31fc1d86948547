#include "checks/files/paths.h"
#include "checks/run/analysis.h"
#include "parsers/text.h"
#include "rules/rules.h"
#include "tools/clang-tidy/diagnostics.h"
#include "tools/lib/output/terminal.h"

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace durable::tidy {
namespace {

using clang::tidy::ClangTidyCheck;
using clang::tidy::ClangTidyContext;

/// One rule, as clang-tidy sees it. Rules share a model and overrule each other, so the first check that is
/// enabled runs them all.
class RuleCheck : public ClangTidyCheck {
public:
  RuleCheck(const Rule& rule, llvm::StringRef name, ClangTidyContext* context)
      : ClangTidyCheck(name, context), rule_(rule), context_(*context) {}

  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap& options) override {
    for (const Threshold& threshold : rule_.thresholds)
      Options.store(options, threshold.name, valueOf(rule_, threshold));
  }

  void registerPPCallbacks(const clang::SourceManager& /*sources*/, clang::Preprocessor* preprocessor,
                           clang::Preprocessor* /*expander*/) override {
    const std::string path = paths::join(context_.getCurrentBuildDirectory(), context_.getCurrentFile());
    const std::vector<std::string> enabled = enabledRules();
    if (enabled.empty() || enabled[0] != rule_.name ||
        !(ir::isScriptPath(path) || config::isWranglerConfigName(paths::name(path))))
      return;
    // Clang then parses nothing, but still holds the text for diagnostics, NOLINT and fixes.
    clang::SourceManager& sources = preprocessor->getSourceManager();
    preprocessor->setSkipMainFilePreamble(sources.getFileIDSize(sources.getMainFileID()), true);
    try {
      analyse({.workingFolder = context_.getCurrentBuildDirectory(),
               .paths = {path},
               .selection = {.select = asSpelt(enabled)}},
              sources);
    } catch (const std::runtime_error& error) {
      diag("%0", clang::DiagnosticIDs::Error) << output::printable(error.what());
    }
  }

private:
  std::vector<std::string> enabledRules() const {
    std::vector<std::string> enabled;
    for (const Rule* rule : rules::all())
      if (context_.isCheckEnabled(checkName(rule->name)))
        enabled.emplace_back(rule->name);
    return enabled;
  }

  /// No glob turns on `unexplained-suppression`, so the analysis must not get its name where the user gave a
  /// glob.
  std::vector<std::string> asSpelt(std::vector<std::string> enabled) const {
    const auto& checks = context_.getOptions().Checks;
    const auto policy = std::ranges::find(enabled, "unexplained-suppression");
    if (policy != enabled.end() && !(checks && contains(*checks, checkName(*policy))))
      *policy += '*';
    return enabled;
  }

  uint32_t valueOf(const Rule& rule, const Threshold& threshold) const {
    const OptionsView options(checkName(rule.name), context_.getOptions().CheckOptions, &context_);
    return options.get(threshold.name, static_cast<uint32_t>(threshold.value));
  }

  void analyse(Request request, clang::SourceManager& sources) const {
    // The options take the place of the defaults, so `durable-tidy.toml` rules in every front end alike.
    std::deque<Rule> configured;
    std::vector<const Rule*> list;
    for (const Rule* original : rules::all()) {
      Rule& rule = configured.emplace_back(*original);
      for (Threshold& threshold : rule.thresholds)
        threshold.value = valueOf(rule, threshold);
      list.push_back(&rule);
    }
    const Analysis analysis(sources.getFileManager().getVirtualFileSystem(), std::move(request), list);
    std::vector<Finding> findings = analysis.check().findings;
    // A finding belongs to each file in its evidence. clang-tidy would merge the copies only if it spelt
    // their paths alike, and would otherwise apply the fix twice.
    static std::set<std::pair<std::string, std::string>> reported;
    std::erase_if(findings, [](const Finding& it) {
      return !reported.emplace(it.at.file->path(), it.fingerprint).second;
    });
    emit(findings, context_, sources);
  }

  const Rule& rule_;
  ClangTidyContext& context_;
};

class Module : public clang::tidy::ClangTidyModule {
public:
  void addCheckFactories(clang::tidy::ClangTidyCheckFactories& factories) override {
    for (const Rule* rule : rules::all())
      factories.registerCheckFactory(checkName(rule->name),
                                     [rule](llvm::StringRef name, ClangTidyContext* context) {
                                       return std::make_unique<RuleCheck>(*rule, name, context);
                                     });
  }
};

const clang::tidy::ClangTidyModuleRegistry::Add<Module> registration("durable-module",
                                                                     "Checks Cloudflare Durable Objects.");

} // namespace
} // namespace durable::tidy
