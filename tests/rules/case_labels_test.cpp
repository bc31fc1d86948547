#include "rules/rules.h"
#include "tests/support/cases.h"

#include <functional>
#include <gmock/gmock.h>

/// The harness itself: a label that is misread makes a case pass for nothing.
namespace durable::testing {
namespace {

using namespace ::testing;

Case caseLabelled(const std::string& labels) {
  return parseCase("A description.\nScaffolding: still the description.\n\n" + labels +
                   "\n\n-- a.js --\none\ntwo\nthree\n-- b.js --\n");
}

std::string refusalOf(const std::function<void()>& read) {
  try {
    read();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "accepted";
}

Reported flatRetryAt(uint32_t line, Severity severity = Severity::Warning) {
  return {"flat-retry", "a.js", line, severity, "retries every 5 s, for ever"};
}

bool labelsAccept(const std::string& labels, std::vector<Reported> findings) {
  return caseLabelled(labels).failures(std::move(findings)).empty();
}

TEST(CaseLabels, AreRefusedWithTheirLineIfMalformed) {
  const std::vector<std::pair<std::string, std::string>> refusals{
      {"expcet: flat-retry a.js", "line 4: `expcet:` is not a label; did you mean `expect:`?"},
      {"expect flat-retry a.js", "`expect` is not a label"},
      {"expect:flat-retry a.js", "is not a label"},
      {"More prose.", "`More` is not a label"},
      {"-- c.js -", "`--` is not a label"},
      {"forbid:", "nothing follows `forbid:`"},
      {"known-miss:", "nothing follows `known-miss:`"},
      {"expect: flat-retry", "takes RULE PATH[:LINE]"},
      {"expect: flat-retry a.js b.js", "takes RULE PATH[:LINE]"},
      {"note: flat-rerty a.js", "no rule is named `flat-rerty`; did you mean `flat-retry`?"},
      {"allow: flat-retry nonsense", "no rule is named `nonsense`"},
      {"forbid: flat-retry,wake-cycle", "no rule is named"},
      {"expect: flat-retry c.js:1", "has no file `c.js`"},
      {"expect: flat-retry a.js:9", "has no line `9`"},
      {"expect: flat-retry a.js:0", "has no line `0`"},
      {"expect: flat-retry a.js:2x", "has no line `2x`"},
      {"expect: flat-retry a.js\nseverity: note", "line 5: the severity must be"},
      {"note: flat-retry a.js\nseverity: error", "right after `expect:`"},
      {"says: words", "must follow the finding"},
      {"expect: flat-retry a.js\nallow: wake-cycle\nsays: words", "must follow the finding"},
      {"args: --fix", "cannot use `--fix`"},
      {"args: --select", "`--select` needs a value"},
      {"-- a.js --", "line 6: `a.js` is given twice"},
  };
  for (const auto& refusal : refusals)
    EXPECT_THAT(refusalOf([&] { caseLabelled(refusal.first); }), HasSubstr(refusal.second)) << refusal.first;
  EXPECT_EQ(refusalOf([] { parseCase("Only words.\n"); }), "the case has no files");
}

TEST(CaseLabels, AreNotLostInTheDescription) {
  EXPECT_THAT(parseCase("Words.\nforbid: flat-retry\n-- a.js --\n").forbidden, ElementsAre("flat-retry"));
  EXPECT_THAT(refusalOf([] { parseCase("Words.\nForbid: flat-retry\n-- a.js --\n"); }),
              HasSubstr("did you mean `forbid:`?"));
}

TEST(CaseLabels, GiveArguments) {
  const Request request =
      caseLabelled(
          "args: --select a,b a.js --ignore c\nargs: --select d --extend-select e --env f --config g")
          .request;
  EXPECT_THAT(request.selection.select, Optional(ElementsAre("a", "b", "d")));
  EXPECT_THAT(request.selection.ignore, ElementsAre("c"));
  EXPECT_THAT(request.selection.extendSelect, ElementsAre("e"));
  EXPECT_THAT(request.paths, ElementsAre("a.js"));
  EXPECT_EQ(request.environment + request.config, "fg");
  EXPECT_THROW(caseLabelled("args: --select flat-rerty").findings(), UsageError);
}

TEST(CaseLabels, TolerateOnlyNotesAndAllowedRules) {
  EXPECT_TRUE(labelsAccept("", {flatRetryAt(1, Severity::Note)}));
  EXPECT_FALSE(labelsAccept("", {flatRetryAt(1)}));
  EXPECT_TRUE(labelsAccept("allow: flat-retry", {flatRetryAt(1)}));
  EXPECT_FALSE(labelsAccept("forbid: flat-retry", {flatRetryAt(1, Severity::Note)}));
}

TEST(CaseLabels, EachClaimOneFindingAtTheirPlace) {
  EXPECT_TRUE(labelsAccept("expect: flat-retry a.js\nexpect: flat-retry a.js:1",
                           {flatRetryAt(1), flatRetryAt(2, Severity::Error)}));
  EXPECT_FALSE(labelsAccept("expect: flat-retry a.js", {flatRetryAt(1), flatRetryAt(2)}));
  EXPECT_FALSE(labelsAccept("expect: flat-retry a.js:2", {flatRetryAt(1)}));
  EXPECT_FALSE(labelsAccept("expect: flat-retry b.js", {flatRetryAt(1)}));
  EXPECT_FALSE(labelsAccept("expect: wake-cycle a.js", {flatRetryAt(1)}));
}

TEST(CaseLabels, AssertSeverity) {
  EXPECT_FALSE(labelsAccept("expect: flat-retry a.js", {flatRetryAt(1, Severity::Note)}));
  EXPECT_FALSE(labelsAccept("note: flat-retry a.js", {flatRetryAt(1)}));
  EXPECT_TRUE(labelsAccept("expect: flat-retry a.js\nseverity: warning", {flatRetryAt(1)}));
  EXPECT_FALSE(labelsAccept("expect: flat-retry a.js\nseverity: error", {flatRetryAt(1)}));
}

TEST(CaseLabels, AssertWordsOfTheMessage) {
  EXPECT_TRUE(labelsAccept("expect: flat-retry a.js\nsays: every 5 s\nsays: for ever", {flatRetryAt(1)}));
  EXPECT_THAT(caseLabelled("note: flat-retry a.js\nsays: for ever\nsays: every 9 s")
                  .failures({flatRetryAt(1, Severity::Note)}),
              ElementsAre("missed note flat-retry a.js \"for ever\" \"every 9 s\"",
                          "unexpected note flat-retry a.js:1 \"retries every 5 s, for ever\""));
}

TEST(CaseLabels, KeepAKnownMissFailing) {
  const std::string labels = "expect: flat-retry a.js\nknown-miss: the delay is out of view";
  EXPECT_TRUE(labelsAccept(labels, {}));
  EXPECT_THAT(caseLabelled(labels).failures({flatRetryAt(1)}),
              ElementsAre(HasSubstr("remove `known-miss:`")));
}

} // namespace
} // namespace durable::testing
