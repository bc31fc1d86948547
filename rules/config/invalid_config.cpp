#include "checks/project/paths.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// A file that is filled in before Wrangler sees it.
bool isTemplate(const SourceFile& file, Span fault) {
  const std::string_view line = file.text(file.line(file.position(fault.begin).line));
  const std::vector<std::string> words = wordsOf(paths::name(file.path()));
  return contains(line, "{{") || contains(line, "${") || contains(line, "<%") ||
         std::ranges::any_of(words, [](const std::string& word) {
           return isOneOf(word, {"template", "example", "sample"});
         });
}

void check(const Worker& worker, Context& context) {
  const std::optional<Problem>& error = worker.config->document.error;
  if (!error)
    return;
  context.report({
      .at = worker.config->at(error->span),
      .message = concat("this config does not parse: ", error->message),
      .label = "Wrangler stops here",
      .help = "correct the syntax; until then this Worker's settings are not checked",
      .severity = isTemplate(*worker.config->file, error->span) ? Severity::Note : Severity::Error,
  });
}

} // namespace

Rule invalidConfig() {
  return {.name = "invalid-config",
          .summary = "Wrangler would refuse this config.",
          .severity = Severity::Error,
          .checkWorker = check};
}

} // namespace durable::rules
