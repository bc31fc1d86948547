// Valid code that the grammars would take for a syntax error.
#include "lowered.h"

#include <gmock/gmock.h>
#include <string>

namespace durable::ir {
namespace {

TEST(Refusals, TypeDeclarationsMayHoldAnything) {
  expectRead({"declare module 'a' { global { var b: 1 } }\ng();",
              "export default function (): { a: B };\ng();",
              "export type A = import('x', { with: { a: 'b' } }).T[]\ng()",
              "type as<T> = T extends `a\\`${infer B}`\n  ? { in: 1\n in?: B } // c }\n  : never\ng()",
              "export interface A<T> extends B<T>, C { is(a): a is any.D\n in: 1\n in?(): '}' }\ng()"});
}

TEST(Refusals, AnErrorInsideATypeIsNone) {
  expectRead({"function f(a: { abstract: 1; b c }) { g(); }"});
}

TEST(Refusals, CallSignaturesWithoutSemicolons) {
  expectRead({"const a: {\n <A>(a: A): B<A>\n // b\n <A>(\n a: A\n ): (b: B) => C\n} = g()",
              "let a: {\n b: B\n <A>(a: A): C; d: D }\nconst e =\n <A>(a: A): C => g()"});
}

TEST(Refusals, TypesInAnnotations) {
  expectRead({"let a: import('x').T[], b: typeof import('x') = g();", "let a: any.B = g();",
              "class A<const T, in U, out V, in out W> { a = g(); }", "let a: `b\\`${C}` = g();"});
}

TEST(Refusals, CastsInPatterns) {
  expectRead({"[a as T] = g();", "[a.b as T<U>, c.d, e as V[]] = g();"});
}

TEST(Refusals, ChainedDecorators) {
  expectRead({"@a().b() class A { @c(1).d.e(2)(3) f() { g(); } }"});
}

TEST(Refusals, AnonymousAbstractClasses) {
  expectRead({"export default abstract class { a() { g(); } }",
              "export default abstract class extends B { abstract a(): void; b() { g(); } }"});
}

TEST(Refusals, AParameterNamedAsserts) {
  expectRead({"function f(asserts): asserts is string { g(); }"});
}

TEST(Refusals, KeywordsAsNames) {
  expectRead({"let as = g();", "abstract = using.a; g();", "class A { abstract: T; accessor() {} b = g(); }",
              "class A { a: T\n in() { g() } }"});
  expectRead({"using = g();", "x = <var class='a' for={g()} default />;"}, "a.js");
}

TEST(Refusals, KeywordsInSpecifiers) {
  for (const std::string path : {"a.js", "a.ts"}) {
    const auto module = lowered("import { if as a } from 'x'; export * as default from 'x';"
                                "export { /** b, } */ a as null, type, type as c };",
                                path);
    EXPECT_THAT(module->problems, ::testing::IsEmpty());
    EXPECT_EQ(module->variables.at(0)->importedName, "if");
    for (const std::string name : {"default", "null", "type", "c"})
      EXPECT_TRUE(module->exports.contains(name)) << name;
  }
}

TEST(Refusals, FormsOfImportAndExport) {
  expectRead(
      {"export type * from 'x'; export type * as T from 'x'; g();", "export import A = B.C; let as = g();"});
  for (const std::string path : {"a.js", "a.ts"})
    expectRead({"export { a } from 'x' with { type: 'json' }; g();",
                "export * from 'x' assert { 'a': 'b', c: 'd' }; g();", "import defer * as a from 'x'; g();",
                "import source a from 'x'; import source from 'y'; g();", "import.defer('x'); g();"},
               path);
  EXPECT_TRUE(lowered("export import A = require('x');")->exports.contains("A"));
}

TEST(Refusals, ModifiersInAnyOrder) {
  expectRead({"abstract class A { abstract override a: T; abstract accessor b: T; static accessor c = g(); }",
              "class A { static declare a: T; static readonly [key: string]: T; b = g(); }"});
  expectRead({"class A { accessor a = g(); }"}, "a.js");
}

TEST(Refusals, DecoratorExpressions) {
  const std::string script = "class A { @(a[0]) b() {} @c.#d e() { g(); } }";
  expectRead({script});
  const auto module = lowered(script);
  for (const Member& member : module->classes.at(0)->members)
    EXPECT_TRUE(member.isDecorated);
}

TEST(Refusals, OmittedSemicolons) {
  for (const std::string path : {"a.js", "a.ts"})
    expectRead({"a = 1\nin_progress = g()", "a /*\n*/ g()", "x = a ? () => { return } : g()",
                "class A {\n a\n *b() { g() } }"},
               path);
}

TEST(Refusals, Literals) {
  for (const std::string path : {"a.js", "a.ts"})
    expectRead({"String.raw`C:\\users \\x ${g()}`;", "x = a?.5:g();", std::string("x = `\0`; g();", 13)},
               path);
}

TEST(Refusals, AmpersandsInJsx) {
  for (const std::string path : {"a.jsx", "a.tsx"}) {
    expectRead({"x = <a href=\"?a&b\">Q & A&&B {g()}</a>;"}, path);
    EXPECT_EQ(shapeOf("a || b && c || <p>&&</p>", path), "(|| (|| a (&& b c)) (? (? p) (? p)))");
  }
}

TEST(Refusals, MasksLeaveOtherCodeAlone) {
  // The first line makes every mask apply.
  const std::string refused = "let as = 1;\n";
  expectRead({refused + "x = `\ninterface A {\n${g()} }`;", refused + "x = `\ntype A = {` + g() + `}`;",
              refused + "/*\ninterface A {\n*/ { g(); }", refused + "export default function (): T\n{ g(); }",
              refused + "x = { a,\n *b() { g(); } };", refused + "x = a ?\n <T>(b): g();"});
  expectRead({refused + "x = <p>'a' with {g()} <b c='\\' /></p>;"}, "a.tsx");
}

} // namespace
} // namespace durable::ir
