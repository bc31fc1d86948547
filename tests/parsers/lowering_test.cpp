#include "lowered.h"
#include "parsers/text.h"

#include <gmock/gmock.h>
#include <memory>

namespace durable::ir {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

std::string repeated(std::string_view text, size_t count) {
  std::string all;
  while (count-- > 0)
    all += text;
  return all;
}

TEST(Syntax, ArrowsAndParentheses) {
  expectRead({"x = a ? (b) : c => g();", "x = a ? (b): T => c : g();", "x = (a, b = g()) => c;",
              "x = (a, b = g());", "x = (a): (A | B) => g();", "x = (a): (b: B) => C => g();",
              "x = async <T,>(a: T): a is B => g();", "x = async a => g();",
              "switch (a) { case (b): g(); }"});
}

TEST(Syntax, TypeArgumentsAndComparisons) {
  EXPECT_EQ(shapeOf("a < b && c > d"), "(&& (< a b) (> c d))");
  EXPECT_EQ(shapeOf("a < b >> c"), "(< a (>> b c))");
  EXPECT_EQ(shapeOf("new Map<A, Set<B>>()"), "(new Map)");
  EXPECT_EQ(shapeOf("f<T>"), "f");
  EXPECT_EQ(shapeOf("a?.<T>(b)"), "(call a b)");
  EXPECT_EQ(shapeOf("a.b<T>?.()"), "(call a.b)");
  expectRead({"let x: A<B<C>>= g();", "for (i = 0; i < n; i++) a >>>= g();", "x = <T>g();"});
}

TEST(Syntax, RegexesAndDivisions) {
  expectRead({"x = a / b / g();", "x = [/[/'\"`]\\//g, g()];", "if (a) /=/.b = g();", "x = (a) / g() / 2;",
              "x = /[\\p{L}--[a-z]]/v; g();"});
}

TEST(Syntax, LineEnds) {
  expectRead(
      {"a\n++b\ng()", "do a; while (b) g()", "type A = B\n[g()]", "class A { a\n b = g()\n static d }"});
  EXPECT_THAT(callsIn(*lowered("a = b\n(c)")), ElementsAre("b\n(c)"));
  EXPECT_EQ(lowered("function f() { return\ng() }")->functions.at(0)->body->operands.size(), 2U);
}

TEST(Syntax, KeywordsAsNames) {
  expectRead({"type = of + as + get + async + g();",
              "x = { get: 1, async, set() {}, get a() {}, class: g() };",
              "class A { static() {} async = 1; readonly; private get<T>() { g(); } }", "a.new.class = g();",
              "caf\xC3\xA9\xC2\xA0= g();",
              "import type from 'a'; import { type, type B, c as d } from 'b'; g();", "with (a) {} g();"});
}

TEST(Syntax, Types) {
  expectRead({"type A<T> = T extends `a${infer B}` ? { [K in keyof B]?: () => void } : never; g();",
              "declare module 'a' { export const b: 1 } declare function f(): void; declare const c: 1; g();",
              "function f(a: A): void; function f<const T>(this: B, a?) { g() satisfies T; }",
              "abstract class A<T> extends B<T> implements C, D { abstract a(): void; } g();",
              "class A { [key: string]: 1; b!: T } g();",
              "class A { constructor(private a: T, readonly b = g()) {} @c() d = 1; @e.f h() {} }",
              "class A { [b]: T = g(); }", "@a export class B {} export @c() class D {} g();",
              "const enum A { B, C = 4, D } namespace E { export const f = g(); }"});
}

TEST(Syntax, Patterns) {
  expectRead({"[a.b, , ...c] = g();", "({ a: b.c, [d]: e = g() } = f);", "for (a.b of c) g();",
              "for await (const { a = 1, ...b } of c) g();", "for (var a = 0, b = ('c' in d); ; ) g();"});
}

TEST(Syntax, Jsx) {
  expectRead({"x = <a b='\\' data-c={g()} {...h}>it's // not /* a comment</a>;",
              "x = <><A.B<T> c />{/* d */}{g()}</>;", "x = <T,>(a: T) => g();",
              "x = <p>see<b>(this)</b> and<code>`that`</code>!{g()}</p>;"},
             "a.tsx");
}

TEST(Lowering, KeepsEachCommentOnce) {
  EXPECT_THAT(lowered("x = (/* a */ b) + <c>// d</c>; let e: { /* f */ };", "a.tsx")->comments,
              ElementsAre(Span{5, 12}, Span{40, 47}));
}

TEST(Lowering, EachExtensionGetsItsGrammar) {
  const auto expectGrammar = [](std::initializer_list<std::string> paths, const std::string& code) {
    for (const std::string& path : paths) {
      const auto module = lowered(code, path);
      EXPECT_TRUE(isScriptPath(path));
      EXPECT_THAT(module->problems, IsEmpty()) << path;
      EXPECT_THAT(callsIn(*module), ElementsAre("g()")) << path;
    }
  };
  expectGrammar({"a.js", "a.mjs", "a.cjs", "a.jsx"}, "const a = <p>{g()}</p>;");
  expectGrammar({"a.ts", "a.mts", "a.cts"}, "const a: T = <T>g();");
  expectGrammar({"a.tsx"}, "const a: T = <p>{g()}</p>;");
  EXPECT_FALSE(isScriptPath("a.json"));
}

TEST(Lowering, ByteOrderMarkShebangAndCrlfChangeNothing) {
  const auto module = lowered("\xEF\xBB\xBF#!/usr/bin/env node\r\n// a\r\nf()\r\ng()\r\n");
  EXPECT_THAT(module->problems, IsEmpty());
  EXPECT_THAT(callsIn(*module), ElementsAre("f()", "g()"));
}

TEST(Lowering, AFunctionExpressionSeesItsOwnName) {
  for (const std::string keyword : {"function", "function*"}) {
    const auto module = lowered("x = " + keyword + " f() { return f; };");
    EXPECT_NE((*module->functions.at(0)->body)[0][0].variable, nullptr) << keyword;
  }
}

TEST(Lowering, AStaticBlockUsesVariables) {
  const auto module = lowered("const a = 1; class A { static { g(a); } }");
  EXPECT_THAT(callsIn(*module), ElementsAre("g(a)"));
  EXPECT_EQ(module->variables.at(0)->reads, 1U);
}

TEST(Lowering, ReadsEveryFormOfImportAndExport) {
  const auto module = lowered("import a, { b as c, type T } from 'x'; import d = require('y');"
                              "export { c as e }; export * from 'z'; export * as f from 'z';"
                              "export const { g, h: [i] } = a; exports.j = 1; export = d;");
  std::vector<std::string> imports;
  for (const Variable* variable : module->variables)
    if (!variable->importedFrom.empty())
      imports.push_back(concat(variable->name, "=", variable->importedFrom, ".", variable->importedName));
  EXPECT_THAT(imports, ElementsAre("a=x.default", "c=x.b", "d=y.*"));
  std::vector<std::string_view> exports;
  for (const auto& entry : module->exports)
    exports.push_back(entry.first);
  EXPECT_THAT(exports, UnorderedElementsAre("e", "f", "g", "i", "j", "default"));
  EXPECT_THAT(module->starExports, ElementsAre("z"));
}

TEST(SyntaxErrors, AreReported) {
  for (const std::string text :
       {"f(", "a b", "if (a) {", "}", "'a", "`a${b", "`${a b}${c}`", "/* a", "const = 1", "class A { b( }",
        "a?.", "a\xFF()", "x = { f(a, b) }", "interface A { b: 1\nclass B { c() {} }",
        "type A =\nconst b = f();", "export { a b };"})
    EXPECT_FALSE(lowered(text)->problems.empty()) << text;
  EXPECT_FALSE(lowered("let a: T", "a.js")->problems.empty());
  EXPECT_FALSE(lowered("x = <a>f()}</a>", "a.tsx")->problems.empty());
}

TEST(SyntaxErrors, CostOnlyTheirRegion) {
  for (const std::string broken : {"const = ;", "f(1, ;", "let a = 1 +* 2;", "if (a { }", "this.;", "@#"}) {
    const auto module = lowered("class A {\n a() { before(); }\n b() {\n" + broken +
                                "\n }\n c() { after(); }\n}\nfunction d() { outside(); }");
    ASSERT_FALSE(module->problems.empty()) << broken;
    EXPECT_THAT(module->at(module->problems[0].span).begin().line, ::testing::AnyOf(4U, 5U)) << broken;
    EXPECT_THAT(callsIn(*module), ::testing::IsSupersetOf({"before()", "after()", "outside()"})) << broken;
  }
}

TEST(SyntaxErrors, EveryPrefixOfAFileLowers) {
  const std::string text = "import a, { b } from 'x';\nexport class A extends B<T> { static { g() }\n"
                           "  async m({ a = 1, ...r }: T) { using s = await (f<T>(`a${b!.c}`));\n"
                           "    for await (const [x] of import('y')) switch (x) { case 1: a += !x; }\n"
                           "    try { this.sql<R>`q`; } catch (e) { throw e; } } }\n";
  for (const std::string path : {"a.js", "a.ts", "a.tsx"})
    for (size_t size = 0; size <= text.size(); ++size) {
      const auto module = lower(std::make_shared<SourceFile>(path, text.substr(0, size)));
      ASSERT_NE(module->body, nullptr);
      walk(module->body, [&](const Node& node) {
        EXPECT_TRUE(node.span.begin <= node.span.end && node.span.end <= size) << text.substr(0, size);
      });
    }
}

TEST(Nesting, PastTheLimitIsRefused) {
  for (const std::string& text :
       {repeated("[", 100'000) + repeated("]", 100'000), repeated("{", 100'000) + repeated("}", 100'000),
        repeated("!", 100'000) + "a"}) {
    const auto module = lowered(text);
    EXPECT_EQ(module->body, nullptr);
    ASSERT_EQ(module->problems.size(), 1U);
    EXPECT_THAT(module->problems[0].message, HasSubstr("limit of 1000 levels"));
  }
}

TEST(Nesting, ALongListOfComparisonsIsNone) {
  EXPECT_NE(lowered("f(" + repeated("a < b, ", 4000) + ")")->body, nullptr);
}

TEST(Nesting, UnclosedBracketsAreOneSyntaxError) {
  EXPECT_EQ(lowered(repeated("(", 900))->problems.size(), 1U);
}

TEST(Nesting, WithinTheLimitIsRead) {
  EXPECT_THAT(callsIn(*lowered(repeated("[", 900) + "g()" + repeated("]", 900))), ElementsAre("g()"));
}

} // namespace
} // namespace durable::ir
