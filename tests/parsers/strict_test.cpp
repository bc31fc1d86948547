#include "checks/files/parallel.h"
#include "parsers/limits.h"
#include "parsers/script/lowering.h"
#include "parsers/strict/parse.h"
#include "tests/support/cases.h"
#include "tests/support/lowered_form.h"

#include <gmock/gmock.h>

namespace durable::testing {
namespace {

using syntax::Grammar;

bool isAccepted(const std::string& text, Grammar grammar = Grammar::TypeScript) {
  return syntax::parseStrictly(text, grammar, limits::scriptNesting).has_value();
}

void expectSameAsTreeSitter(const std::string& path, const std::string& text) {
  const auto file = std::make_shared<SourceFile>(path, text);
  EXPECT_EQ(describe(*ir::lower(file)), describe(*ir::lowerWithRecovery(file))) << text;
}

void expectRead(std::initializer_list<std::string> texts, Grammar grammar = Grammar::TypeScript) {
  for (const std::string& text : texts) {
    EXPECT_TRUE(isAccepted(text, grammar)) << text;
    expectSameAsTreeSitter(grammar == Grammar::Tsx ? "a.tsx" : "a.ts", text);
  }
}

TEST(StrictParser, TellsArrowsFromParentheses) {
  expectRead({"x = a ? (b) : c => d;", "x = a ? (b): T => c : d;", "x = (a, b = f()) => g();",
              "x = (a, b = f());", "x = (a): (A | B) => f();", "x = (a): (b: B) => C => f();",
              "x = async <T,>(a: T): a is B => f();", "x = async(a);", "x = async a => f();",
              "switch (a) { case (b): f(); }"});
}

TEST(StrictParser, TellsTypeArgumentsFromComparisons) {
  expectRead({"x = a < b && c > d;", "x = a < b >> c;", "x = new Map<A, Set<B>>();", "let x: A<B<C>>= f();",
              "x = f<T>;", "f(a < (g()), b > (c));", "f(a < t[g()], b > (c));",
              "for (i = 0; i < n; i++) a >>>= b;", "x = <T>f();", "x = a?.<T>(b);"});
}

TEST(StrictParser, TellsRegexesFromDivisions) {
  expectRead(
      {"x = a / b / f();", "x = /[/'\"`]\\//g.test(f());", "if (a) /=/.exec(f());", "x = (a) / f() / 2;"});
}

TEST(StrictParser, EndsStatementsAtLineEnds) {
  expectRead({"a\n++b", "function f() { return\ng() }", "a = b\n(c)()", "do f(); while (a) g()",
              "type A = B\n[a].map(f)", "class A { a\n b = 1\n static d }"});
  // tree-sitter has these wrong.
  const auto lowered = [](const char* text) { return ir::lower(std::make_shared<SourceFile>("a.ts", text)); };
  EXPECT_TRUE(lowered("class A { get\n c() {} }")->functions.at(0)->isGetter);
  EXPECT_THAT(lowered("a /*\n*/ f()")->problems, ::testing::IsEmpty());
}

TEST(StrictParser, TakesKeywordsAsNamesWhereTheyAre) {
  expectRead({"type = of + as + get + async;", "x = { get: 1, async, set() {}, get a() {}, class: 2 };",
              "class A { static() {} async = 1; readonly; private get<T>() {} }", "a.new.class();",
              "caf\xC3\xA9();", "import type from 'a'; import { type, type B, c as d } from 'b';"});
}

TEST(StrictParser, PassesOverTypes) {
  expectRead(
      {"type A<T> = T extends `a${infer B}` ? { [K in keyof B]?: () => void } : never; f();",
       "declare module 'a' { export const b: 1 } declare function g(): void; declare const c: 1; f();",
       "function f(a: A): void; function f(this: B, a?) { g(); }",
       "abstract class A<T> extends B<T> implements C, D { abstract a(): void; [key: string]: 1; b!: T }",
       "class A { constructor(private a: T, readonly b = f()) {} @c() d = 1; @e.f g() {} }",
       "class A { [b]: T = f(); }", "@a export class B {} export @c() class D {} class E {}",
       "const enum A { B, C = 4, D } namespace E { export const f = g(); }"});
}

TEST(StrictParser, ReadsPatterns) {
  expectRead({"[a.b, , ...c] = f();", "({ a: b.c, [d]: e = f() } = g());", "for (a.b of c) f();",
              "for await (const { a = 1, ...b } of c) f();", "for (var a = 0, b = ('c' in d); ; ) f();"});
}

TEST(StrictParser, FindsTheCodeInJsx) {
  expectRead({"x = <a b='\\' data-c={f()} {...g()}>it's // not /* a {h()} comment</a>;",
              "x = <><A.B<T> c />{/* d */}{f(<e />)}</>;", "x = <T,>(a: T) => f();"},
             Grammar::Tsx);
}

TEST(StrictParser, KeepsEachCommentOnce) {
  const auto tree =
      syntax::parseStrictly("x = (/* a */ b) + <c>// d</c>; // e", Grammar::Tsx, limits::scriptNesting);
  EXPECT_THAT(tree.value_or(syntax::Tree()).comments, ::testing::ElementsAre(Span{5, 12}, Span{31, 35}));
}

TEST(StrictParser, LeavesErrorsAndRaritiesToRecovery) {
  for (const std::string text : {"f(",
                                 "a b",
                                 "if (a) {",
                                 "}",
                                 "'a",
                                 "`a${b",
                                 "`${a b}${c}`",
                                 "/* a",
                                 "x = { a = 1 }",
                                 "const = 1",
                                 "class A { b( }",
                                 "interface A { b: (c }",
                                 "a?.",
                                 "a\xFF()",
                                 "class A { b(): { f(); } }",
                                 "x = { f(a, b) }",
                                 "interface A { b: 1\n f(/}/)",
                                 "// a\u2028f()",
                                 "with (a) {}",
                                 "a\xC2\xA0= 1"})
    EXPECT_FALSE(isAccepted(text)) << text;
  EXPECT_FALSE(isAccepted("let a: T", Grammar::JavaScript));
  EXPECT_FALSE(isAccepted("x = <a></b>", Grammar::Tsx));
  EXPECT_FALSE(isAccepted("x = <a>f()}</a>", Grammar::Tsx));
  EXPECT_FALSE(isAccepted("#!a\n{}", Grammar::Json));
}

TEST(StrictParser, GivesUpOnGuessesThatMultiply) {
  std::string text = "f()";
  for (int i = 0; i < 100; ++i)
    text.insert(0, "(a = ").append(")");
  EXPECT_FALSE(isAccepted(text));
}

TEST(StrictParser, DoesNotTakeALongListOfComparisonsForNesting) {
  std::string text = "f(";
  for (int i = 0; i < 4000; ++i)
    text += "a < b, ";
  const auto file = std::make_shared<SourceFile>("a.ts", text + ")");
  onLargeStack([&] { EXPECT_NE(ir::lower(file)->body, nullptr); });
}

TEST(StrictParser, AgreesWithTreeSitterOnEveryCase) {
  for (const std::string& name : caseNames())
    for (const auto& [path, text] : readCase(name).files)
      if (ir::isScriptPath(path))
        expectSameAsTreeSitter(path, text);
}

} // namespace
} // namespace durable::testing
