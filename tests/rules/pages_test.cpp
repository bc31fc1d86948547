#include "parsers/text.h"
#include "rules/rules.h"
#include "tests/support/cases.h"

#include <gmock/gmock.h>

namespace durable::testing {
namespace {

using namespace ::testing;

class Pages : public TestWithParam<std::string_view> {
protected:
  static const Rule& rule() { return ruleNamed(rules::all(), GetParam()); }
  static FileMap example(std::string_view heading) { return exampleIn(rules::pageOf(rule()), heading); }
  static std::vector<std::string> findingsIn(FileMap files) {
    for (const auto& [path, text] : example("Deployed")) {
      files.try_emplace(path, text);
      files[concat(beforePrefix, path)] = text;
    }
    return TinyProject(files).findings({.selection = {.extendSelect = {"all"}}});
  }
};

TEST_P(Pages, FaultyExampleIsReported) {
  EXPECT_THAT(findingsIn(example("Faulty")), Contains(HasSubstr(concat(" ", GetParam(), " "))));
}

TEST_P(Pages, CorrectedExampleIsCleanUnderEveryRule) {
  FileMap files = example("Corrected");
  ASSERT_THAT(files, Not(IsEmpty()));
  // It shows only the files that change.
  files.merge(example("Faulty"));
  EXPECT_THAT(findingsIn(files), IsEmpty());
}

TEST_P(Pages, SayWhatTheRuleCannotSeeAndListItsThresholds) {
  const std::string page(rules::pageOf(rule()));
  EXPECT_THAT(page,
              AllOf(StartsWith(concat("# ", GetParam(), "\n")), HasSubstr("\n## What it cannot see\n")));
  for (const Threshold& threshold : rule().thresholds)
    EXPECT_THAT(page, HasSubstr(ticked(threshold.name)));
  EXPECT_THAT(readSourceFile("docs/rules.md"), HasSubstr(concat("(rules/", GetParam(), ".md)")));
}

INSTANTIATE_TEST_SUITE_P(Rules, Pages, ValuesIn(namesOf(rules::all())),
                         [](const auto& it) { return testName(std::string(it.param)); });

} // namespace
} // namespace durable::testing
