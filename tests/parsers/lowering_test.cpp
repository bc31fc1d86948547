#include "checks/files/parallel.h"
#include "parsers/script/lowering.h"
#include "parsers/text.h"
#include "tests/support/lowered_form.h"

#include <gmock/gmock.h>

namespace durable::ir {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

/// Also checks that well-formed code means the same when it is read next to a syntax error.
std::unique_ptr<Module> lowered(const std::string& text, const std::string& path = "a.ts") {
  const auto file = std::make_shared<SourceFile>(path, text);
  std::unique_ptr<Module> module;
  onLargeStack([&] {
    module = lower(file);
    if (module->problems.empty()) {
      EXPECT_EQ(testing::describe(*module), testing::describe(*lowerWithRecovery(file))) << text;
    }
  });
  return module;
}

/// An expression in prefix notation, which leaves no doubt about grouping.
std::string shape(const Node& node) {
  const auto list = [&](std::string_view head) {
    std::string text = concat("(", head);
    for (const Node* operand : node.operands)
      text += " " + shape(*operand);
    return text + ")";
  };
  switch (node.kind) {
  case Kind::Name: return std::string(node.text);
  case Kind::This: return "this";
  case Kind::String: return concat("'", node.text, "'");
  case Kind::Member: return concat(shape(node[0]), ".", node.text);
  case Kind::Call: return list("call");
  case Kind::Await: return list("await");
  case Kind::Import: return list("import");
  case Kind::Array: return list("array");
  case Kind::TaggedTemplate: return list("tag");
  case Kind::Template: return list("template");
  case Kind::Sequence: return node.operands.size() == 1 ? shape(node[0]) : list(",");
  case Kind::Unary:
  case Kind::Binary:
  case Kind::Logical: return list(node.text);
  default: return list("?");
  }
}

std::string shapeOf(const std::string& expression, const std::string& path = "a.ts") {
  const auto module = lowered("async function f() { return " + expression + "; }", path);
  return module->problems.empty() ? shape((*module->functions.at(0)->body)[0][0]) : "a syntax error";
}

std::vector<std::string> callsIn(const Module& module) {
  std::vector<std::string> calls;
  walk(module.body, [&](const Node& node) {
    if (node.kind == Kind::Call && node.span.begin != node.span.end)
      calls.emplace_back(module.file->text(node.span));
  });
  return calls;
}

std::string repeated(std::string_view text, size_t count) {
  std::string all;
  while (count-- > 0)
    all += text;
  return all;
}

TEST(Misreadings, APrefixOperatorStaysOutsideAGenericCall) {
  for (const std::string type : {"T", "{ a: T }", "'a' | 'b'", "Record<string, T>"}) {
    SCOPED_TRACE(type);
    EXPECT_EQ(shapeOf("await s.get<" + type + ">(k)"), "(await (call s.get k))");
    EXPECT_EQ(shapeOf("void f<" + type + ">().catch(g)"), "(void (call (call f).catch g))");
    EXPECT_EQ(shapeOf("!await f<" + type + ">()"), "(! (await (call f)))");
  }
}

TEST(Misreadings, ParenthesesKeepAPrefixOperatorInside) {
  EXPECT_EQ(shapeOf("(await s.get)<T>(k)"), "(call (await s.get) k)");
  EXPECT_EQ(shapeOf("(await f()).a"), "(await (call f)).a");
}

TEST(Misreadings, AGenericCallIsNoComparison) {
  EXPECT_EQ(shapeOf("g(await s.get<Record<string, T>>(k))"), "(call g (await (call s.get k)))");
  EXPECT_EQ(shapeOf("a + f<T>(k)"), "(+ a (call f k))");
}

TEST(Misreadings, ComparisonsStayComparisons) {
  EXPECT_EQ(shapeOf("a<b || c>(d)"), "(|| (< a b) (> c d))");
  EXPECT_EQ(shapeOf("x[a<b]>(d)"), "(> (? x (< a b)) d)");
  EXPECT_EQ(shapeOf("f(a<b, c>(d))", "a.js"), "(call f (< a b) (> c d))");
}

TEST(Misreadings, ATagMayHaveTypeArguments) {
  for (const std::string type : {"Row", "{ n: number }", "{\n  id: string; // key\n  f: () => void\n}"})
    EXPECT_EQ(shapeOf("this.sql<" + type + ">`a ${b}`"), "(tag this.sql (template 'a ' b ''))") << type;
}

TEST(Misreadings, ANonNullAssertionBindsToItsOperand) {
  EXPECT_EQ(shapeOf("a || this.b!.c()"), "(|| a (call this.b.c))");
  EXPECT_EQ(shapeOf("a && f!(x)"), "(&& a (call f x))");
  EXPECT_EQ(shapeOf("typeof!(a)"), "(typeof (! a))");
  EXPECT_EQ(shapeOf("a!==b"), "(!== a b)");
}

TEST(Misreadings, AwaitIsNeverAName) {
  for (const std::string path : {"a.js", "a.ts"}) {
    EXPECT_EQ(shapeOf("await (await f()).json()", path), "(await (call (await (call f)).json))");
    EXPECT_EQ(shapeOf("await (f())", path), "(await (call f))");
    EXPECT_EQ(shapeOf("await [f()].pop()", path), "(await (call (array (call f)).pop))");
  }
}

TEST(Misreadings, ADynamicImportIsNoType) {
  EXPECT_EQ(shapeOf("import('a').then(g)"), "(call (import 'a').then g)");
  EXPECT_EQ(shapeOf("await import(url(a).href)"), "(await (import (call url a).href))");
}

TEST(Misreadings, ACastEndsWhereItsTypeDoes) {
  EXPECT_EQ(shapeOf("f(a as Stripe.Checkout.Session)"), "(call f a)");
  EXPECT_EQ(shapeOf("await f() as A | undefined"), "(await (call f))");
}

TEST(Misreadings, MasksLeaveStringsAsWritten) {
  EXPECT_EQ(shapeOf("'using a = f<T>(b!)'"), "'using a = f<T>(b!)'");
}

TEST(Misreadings, UsingDeclares) {
  for (const std::string keyword : {"using", "await using"})
    for (const std::string path : {"a.js", "a.ts"}) {
      const auto module = lowered(keyword + " s = g();", path);
      const Node& declaration = (*module->body)[0];
      ASSERT_EQ(declaration.kind, Kind::Declare);
      EXPECT_EQ(declaration.text, "using");
      EXPECT_EQ(declaration[0].variable->definition, &declaration);
    }
}

TEST(Misreadings, ValidCodeHasNoErrors) {
  for (const std::string code : {
           "let a: import('x').T[]; let b: typeof import('x');",
           "export type * from 'x'; export type * as T from 'x';",
           "export { a } from 'x' with { type: 'json' };",
           "interface A<in out T> {}",
           "import defer * as a from 'x';",
           "abstract class A { static accessor a = 1; abstract accessor b: T; }",
           "const a = <a href=\"?a&b\">Q & A</a>;",
           "const a = <p>see<b>(this)</b> and<code>`that`</code>!</p>;",
       }) {
    const auto module = lowered(code + "\ng();", "a.tsx");
    EXPECT_THAT(module->problems, IsEmpty()) << code;
    EXPECT_THAT(callsIn(*module), ElementsAre("g()")) << code;
  }
}

TEST(Lowering, EachExtensionGetsItsGrammar) {
  const auto expectRead = [](std::initializer_list<std::string> paths, const std::string& code) {
    for (const std::string& path : paths) {
      const auto module = lowered(code, path);
      EXPECT_TRUE(isScriptPath(path));
      EXPECT_THAT(module->problems, IsEmpty()) << path;
      EXPECT_THAT(callsIn(*module), ElementsAre("g()")) << path;
    }
  };
  expectRead({"a.js", "a.mjs", "a.cjs", "a.jsx"}, "const a = <p>{g()}</p>;");
  expectRead({"a.ts", "a.mts", "a.cts"}, "const a: T = <T>g();");
  expectRead({"a.tsx"}, "const a: T = <p>{g()}</p>;");
  EXPECT_FALSE(isScriptPath("a.json"));
}

TEST(Lowering, ByteOrderMarkShebangAndCrlfChangeNothing) {
  const auto module = lowered("\xEF\xBB\xBF#!/usr/bin/env node\r\n// a\r\nf()\r\ng()\r\n");
  EXPECT_THAT(module->problems, IsEmpty());
  EXPECT_THAT(callsIn(*module), ElementsAre("f()", "g()"));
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

TEST(Nesting, UnclosedBracketsAreOneSyntaxError) {
  EXPECT_EQ(lowered(repeated("(", 900))->problems.size(), 1U);
}

TEST(Nesting, WithinTheLimitIsRead) {
  EXPECT_THAT(callsIn(*lowered(repeated("[", 900) + "g()" + repeated("]", 900))), ElementsAre("g()"));
}

} // namespace
} // namespace durable::ir
