#include "parsers/text.h"
#include "tests/support/cases.h"

#include <gmock/gmock.h>

namespace durable::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Facts : public ::testing::TestWithParam<const char*> {};

TEST_P(Facts, AreThoseShown) {
  FileMap files = filesIn(readSourceFile(concat("testdata/facts/", GetParam(), ".txtar")));
  const std::string expected = files.extract("dump").mapped();
  EXPECT_EQ(TinyProject(files).run({"--dump-class", "Subject"}).out, expected);
}

INSTANTIATE_TEST_SUITE_P(Dumps, Facts, ::testing::Values("job", "outbox"));

/// The pattern `count` times, with each `#` replaced by the number and each `+` by the next.
std::string numbered(int count, std::string_view pattern) {
  std::string text;
  for (int i = 0; i < count; ++i)
    for (const char c : pattern)
      text += c == '#' || c == '+' ? std::to_string(c == '#' ? i : i + 1) : std::string(1, c);
  return text;
}

/// The class and what comes before it are on line 1.
std::vector<std::string> findingsOfClass(const std::string& members, const std::string& before = "") {
  return TinyProject({{"a.js", concat(before, "export class A extends DurableObject {", members, "}")}})
      .findings();
}

TEST(Caps, AHelperKeepsItsArgumentsAfterManyCallers) {
  const std::string helper = concat("arm(at) { ", numbered(20, "this.ctx.storage.kv.put('k#', at * 2);"),
                                    " return this.ctx.storage.setAlarm(at); } alarm() {}");
  EXPECT_THAT(findingsOfClass(concat(helper, numbered(60, "m#() { return this.arm(Date.now() - -#000); }"),
                                     "last() { return this.arm(5000); }")),
              ElementsAre("error alarm-in-the-past a.js:1"));
}

TEST(Caps, TheLastOfAWideTableRuns) {
  const auto table = [](int width) {
    return findingsOfClass(
        "call(name) { return table[name](); }",
        concat("const table = [", numbered(width, "() => #,"), "() => { setInterval(tick, 1000); }];"));
  };
  EXPECT_THAT(table(900), ElementsAre("error uncleared-interval a.js:1"));
  EXPECT_THAT(table(1100), ElementsAre("note not-analyzed a.js:1"));
}

TEST(Caps, AHandOffIsFoundAtAnyDepth) {
  EXPECT_THAT(
      findingsOfClass(
          concat("submit(ids) { return f0(this, ids); }"),
          concat(numbered(40, "const f# = (it, ids) => f+(it, ids);"),
                 "const f40 = (it, ids) => { it.ctx.waitUntil(copy(it, ids)); };"
                 "async function copy(it, ids) { for (const id of ids) await it.env.API.copy(id); }")),
      ElementsAre("warning missing-watchdog a.js:1", "warning single-wait-until a.js:1"));
}

TEST(Caps, AJobIsLongThoughOthersShareItsLoop) {
  const std::string helpers =
      concat("const copier = (it) => (id) => it.env.API.copy(id); async function drive(ids, step) {",
             numbered(1500, "log(#, #);"), "for (const id of ids) await step(id); }");
  EXPECT_THAT(
      findingsOfClass(concat(numbered(20, "async m#(ids) { await drive([...ids, #], copier(this)); }"),
                             "async take(ids) { await this.finish(ids); return { accepted: true }; }",
                             "async finish(ids) { await drive(ids, copier(this)); }"),
                      helpers),
      ElementsAre("warning awaited-job a.js:1"));
}

TEST(Caps, AGuardOnManyKeysForgetsNone) {
  const auto startUp = [](std::string_view lastKey, int others) {
    return findingsOfClass(concat("constructor(ctx, env) { super(ctx, env); const kv = ctx.storage.kv; if (",
                                  numbered(others, "kv.get('k#') || "), "kv.get('", lastKey, "')) return;",
                                  "kv.put('seen', true); kv.put(`log:${Date.now()}`, 'woken'); }"));
  };
  EXPECT_THAT(startUp("other", 20), ElementsAre("warning unconditional-wake-append a.js:1"));
  EXPECT_THAT(startUp("seen", 20), IsEmpty());
  EXPECT_THAT(startUp("seen", 100), IsEmpty());
}

TEST(Caps, ACacheIsKnownWhateverElseItsCallIsGiven) {
  const auto lookUp = [](std::string_view key, int others) {
    return findingsOfClass(
        concat("async ask(q) { const kv = this.ctx.storage.kv; const body = JSON.stringify([",
               numbered(others, "q.m#, "), "q.text]); const key = `answer:${q.", key, "}`;",
               "const known = kv.get(key); if (known) return known;",
               "const reply = await fetch('https://example.com/', { method: 'POST', body });",
               "const answer = await reply.json(); kv.put(key, answer); return answer; }"));
  };
  EXPECT_THAT(lookUp("requestId", 2), ElementsAre("warning race-across-await a.js:1"));
  EXPECT_THAT(lookUp("text", 2), IsEmpty());
  EXPECT_THAT(lookUp("text", 20), IsEmpty());
}

} // namespace
} // namespace durable::testing
