// Valid code that the grammars would read as something else.
#include "lowered.h"

#include <gmock/gmock.h>
#include <string>

namespace durable::ir {
namespace {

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
      EXPECT_EQ(declaration.span.begin, 0U);
      EXPECT_EQ(declaration[0].variable->definition, &declaration);
    }
}

TEST(Misreadings, ALoopOverDisposablesDoesNotAwaitItsItems) {
  EXPECT_EQ((*lowered("for (await using a of b);")->body)[0].text, "of");
  EXPECT_EQ((*lowered("for await (await using a of b);")->body)[0].text, "await");
}

TEST(Misreadings, OperatorsKeepTheirPrecedenceAroundTypes) {
  EXPECT_EQ(shapeOf("a + f<T> (k) * b"), "(+ a (* (call f k) b))");
  EXPECT_EQ(shapeOf("a || b! && c"), "(|| a (&& b c))");
  EXPECT_EQ(shapeOf("a && b as number > c"), "(&& a (> b c))");
  EXPECT_EQ(shapeOf("a || b.default!.c()"), "(|| a (call b.default.c))");
  EXPECT_EQ(shapeOf("(a || b)!.c"), "(|| a b).c");
  EXPECT_EQ(shapeOf("(a || b as T) && c"), "(&& (|| a b) c)");
  EXPECT_EQ(shapeOf("++a!.b"), "(+= a.b 1)");
  EXPECT_EQ(shapeOf("new a!.B()"), "(new a.B)");
}

TEST(Misreadings, ARegroupedCallKeepsItsPlace) {
  EXPECT_THAT(callsIn(*lowered("x = a + (b).c<T> (d);")), ::testing::ElementsAre("(b).c<T> (d)"));
}

TEST(Misreadings, AQualifiedTypeIsNoMemberAccess) {
  for (const std::string cast : {"as A.B.C.D['e']", "satisfies A.B.C", "as A.B.C | null", "as keyof A.B.C.D",
                                 "as\n | A.B.C\n | D.E.F"})
    EXPECT_EQ(shapeOf("f(a " + cast + ")"), "(call f a)") << cast;
  EXPECT_EQ(shapeOf("as.b.c"), "as.b.c");
  EXPECT_EQ(shapeOf("a as T || b.c.d"), "(|| a b.c.d)");
}

TEST(Misreadings, CodeBetweenAngleBracketsInStringsStays) {
  expectRead({"x = 'List<' + g() + '>(';", "x = `A<` + g() + `>`;", "x = `A<{ ${g()} }>(`;",
              "let a: A<B>; g(); x = b=>`c`;", "// a as\ng();", "x = a // as b\n .c + g();"});
}

TEST(Misreadings, AModifierMayEndItsLine) {
  for (const std::string path : {"a.js", "a.ts"}) {
    const auto module = lowered("class A { static get\n c() {} }", path);
    ASSERT_EQ(module->classes.at(0)->members.size(), 1U);
    EXPECT_TRUE(module->classes[0]->members[0].isStatic);
    EXPECT_TRUE(module->functions.at(0)->isGetter);
    expectRead({"// a; get\ng();"}, path);
  }
}

TEST(Misreadings, AStatementEndsBeforeItsComment) {
  const auto module = lowered("a = b // c\ng()");
  EXPECT_EQ(module->file->text((*module->body)[0].span), "a = b");
}

TEST(Misreadings, ABodyThatEndsAStatementIsNotCalled) {
  for (const std::string path : {"a.js", "a.ts"})
    expectRead({"x = () => {}\n// a\n(b).c = g()", "x = () => {}\n[g()]", "export default class {}\n(g())",
                "export default async function () {} g();"},
               path);
}

TEST(Misreadings, CommentsInTypeArgumentsAreKept) {
  EXPECT_EQ(lowered("sql<{ /* a */ b: 1 // `c`\n}>`d`; class A { m<\n// e\nT>() {} }")->comments.size(), 3U);
}

TEST(Misreadings, ACarriageReturnEndsALine) {
  expectRead({"a = b // c\rg()\r"});
}

} // namespace
} // namespace durable::ir
