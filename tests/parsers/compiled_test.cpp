// What tsc and esbuild write for ES2020 lowers as its source does.
#include "lowered.h"
#include "parsers/text.h"

#include <gmock/gmock.h>
#include <memory>

namespace durable::ir {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

std::vector<std::string> membersOf(const Class& definition) {
  std::vector<std::string> members;
  for (const Member& member : definition.members)
    members.push_back(concat(
        member.isStatic ? "static " : "", member.function && member.function->isGetter ? "get " : "",
        member.function && member.function->isSetter ? "set " : "", member.name, member.isField ? "" : "()"));
  return members;
}

/// A class with `#x`, `#m()`, the accessor `#g` and `static #s`, and the expression in its first method.
std::unique_ptr<Module> fromTsc(const std::string& expression) {
  return lowered(
      "var _A_instances, _a, _A_x, _A_m, _A_g_get, _A_g_set, _A_s;"
      "class A extends B { constructor(c) { super(c); _A_instances.add(this); _A_x.set(this, c); }"
      "  f() { var _t; return " +
          expression +
          "; } }"
          "_a = A, _A_x = new WeakMap(), _A_instances = new WeakSet(),"
          "_A_m = function _A_m() { __classPrivateFieldSet(this, _A_x, {}, 'f');"
          "  __classPrivateFieldGet(this, _A_instances, 'm', _A_m).call(this); },"
          "_A_g_get = function _A_g_get() { __classPrivateFieldGet(_a, _a, 'f', _A_s); },"
          "_A_g_set = function _A_g_set(v) {}; _A_s = { value: 3 };"
          "function h() { __classPrivateFieldGet(o, _A_instances, 'm', _A_m);"
          "  __classPrivateFieldSet(o, _A_instances, __classPrivateFieldGet(o, _A_instances, 'a', _A_g_get),"
          "  'a', _A_g_set); }",
      "a.js");
}

std::unique_ptr<Module> fromEsbuild(const std::string& expression) {
  return lowered(
      "var _A_instances, _x, m_fn2, g_get, g_set, _s;"
      "const _A = class _A extends B { constructor(c) { super(c); __privateAdd(this, _A_instances);"
      "  __privateAdd(this, _x, c); __publicField(this, 'p', () => 1); }"
      "  f() { var _t; return " +
          expression +
          "; } };"
          "_x = new WeakMap(); _s = new WeakMap(); _A_instances = new WeakSet();"
          "m_fn2 = function() { __privateMethod(this, _A_instances, m_fn2).call(this); };"
          "g_get = function() { __privateWrapper(this, _A_instances, g_set, g_get)._++; };"
          "g_set = function(v) {}; __privateAdd(_A, _s, 3); __publicField(_A, 't', 4);",
      "a.js");
}

std::string returnedBy(const std::unique_ptr<Module>& module) {
  return shape((*module->classes.at(0)->members[0].function->body->operands.back())[0]);
}

const Variable& variableNamed(const Module& module, std::string_view name) {
  return **std::ranges::find(module.variables, name, &Variable::name);
}

TEST(Compiled, MembersReturnToTheirClass) {
  EXPECT_THAT(membersOf(*fromTsc("1")->classes.at(0)),
              UnorderedElementsAre("f()", "#x", "#m()", "get #g()", "set #g()", "static #s"));
  EXPECT_THAT(
      membersOf(*fromEsbuild("1")->classes.at(0)),
      UnorderedElementsAre("f()", "#x", "#m()", "get #g()", "set #g()", "static #s", "p", "static t"));
}

TEST(Compiled, FieldsAreWrittenWhereTheSourceWritesThem) {
  const auto module = fromTsc("1");
  const Class& definition = *module->classes.at(0);
  EXPECT_EQ(shape(*definition.constructor->body), "(do (do (call super c) (do) (= this.#x c)))");
  std::vector<std::string> writes;
  for (const FieldWrite& write : definition.fieldWrites)
    writes.push_back(concat(write.field, " in ", write.method->name, write.inConstructor ? " itself" : ""));
  EXPECT_THAT(writes, ElementsAre("#x in constructor itself", "#x in #m"));
  EXPECT_EQ(shape(*definition.members[1].function->body), "(do (= this.#x (object)) (call this.#m))");
  EXPECT_THAT(module->assignedProperties, ElementsAre("#g"));
}

TEST(Compiled, HelpersOfTsc) {
  const std::string x = "__classPrivateFieldGet(this, _A_x, 'f')";
  const auto set = [](const std::string& value) {
    return returnedBy(fromTsc("__classPrivateFieldSet(this, _A_x, " + value + ", 'f')"));
  };
  EXPECT_EQ(returnedBy(fromTsc(x + ".get(1)")), "(call this.#x.get 1)");
  EXPECT_EQ(returnedBy(fromTsc("(0, tslib.__classPrivateFieldGet)(this, _A_x, 'f')")), "this.#x");
  EXPECT_EQ(returnedBy(fromTsc("__classPrivateFieldGet(_t = a.b, _A_instances, 'm', _A_m).call(_t, 1)")),
            "(call a.b.#m 1)");
  EXPECT_EQ(returnedBy(fromTsc(x + ".call(other)")), "(call this.#x.call other)");
  EXPECT_EQ(returnedBy(fromTsc("__classPrivateFieldIn(_A_x, a)")), "(in (?) a)");
  EXPECT_EQ(set(x + " + 2"), "(= this.#x (+ this.#x 2))");
  EXPECT_EQ(set(x + " ?? a"), "(?\?= this.#x a)");
  EXPECT_EQ(set("(_t = " + x + ", _t++, _t)"), "(+= this.#x 1)");
  EXPECT_EQ(set("(_t = " + x + ", --_t)"), "(-= this.#x 1)");
}

TEST(Compiled, HelpersOfEsbuild) {
  EXPECT_EQ(returnedBy(fromEsbuild("__privateSet(this, _x, __privateGet2(a, _x))")), "(= this.#x a.#x)");
  EXPECT_EQ(returnedBy(fromEsbuild("__privateWrapper(this, _x)._++")), "(+= this.#x 1)");
  EXPECT_EQ(returnedBy(fromEsbuild("__privateMethod(this, _A_instances, m_fn2).call(this, 1)")),
            "(call this.#m 1)");
  EXPECT_EQ(returnedBy(fromEsbuild("__privateGet(this, unknown)")), "(call __privateGet this unknown)");
}

TEST(Compiled, AClassExpressionLosesItsTemporary) {
  const auto module = lowered("var _a, _C_x; const C = (_a = class { constructor() { _C_x.set(this, 1); } },"
                              "_C_x = new WeakMap(), __setFunctionName(_a, 'C'), _a.k = 2, _a);");
  EXPECT_EQ((*variableNamed(*module, "C").definition)[1].kind, Kind::Class);
  EXPECT_EQ(module->classes.at(0)->name, "C");
  EXPECT_THAT(membersOf(*module->classes.at(0)), UnorderedElementsAre("#x", "static k"));
}

TEST(Compiled, AWeakMapThatIsUsedByHandStays) {
  const auto module = lowered("let _x; class A { constructor() { _x.set(this, 1); } f() { _x.get(this); } }"
                              "_x = new WeakMap();");
  EXPECT_THAT(membersOf(*module->classes.at(0)), ElementsAre("f()"));
}

TEST(Compiled, OnlyTheFirstValueOfAStaticFieldDefinesIt) {
  const auto module = lowered("class A { static a = 1; } A.a = 2; A.b = 3; A.c = 4; A.c = 5;");
  EXPECT_THAT(membersOf(*module->classes.at(0)), ElementsAre("static a", "static b", "static c"));
  EXPECT_THAT(module->assignedProperties, UnorderedElementsAre("a", "c"));
}

TEST(Compiled, AnAddedConstructorHandsOnItsArguments) {
  const auto module = lowered("class A extends B { constructor() { super(...arguments); } }");
  const Function& constructor = *module->classes.at(0)->constructor;
  ASSERT_EQ(constructor.parameters.size(), 1U);
  EXPECT_EQ((*constructor.parameters[0])[0].variable->owner, &constructor);
}

TEST(Compiled, TheOneAssignmentAtTheTopDefinesAVariable) {
  const auto module = lowered("var a, b, c, d, e = 1; a = 1, b = 2; b = 3; if (x) c = 4;"
                              "function f() { d = 5; } e = 6;");
  EXPECT_EQ(shape((*variableNamed(*module, "a").definition)[1]), "1");
  for (const std::string_view name : {"a", "b", "c", "d", "e"})
    EXPECT_EQ(variableNamed(*module, name).reassigned, name != "a") << name;
}

TEST(Compiled, Using) {
  for (const std::string script :
       {"try { const a = __addDisposableResource(env_1, g(), false); }"
        "catch (e_1) { env_1.error = e_1; env_1.hasError = true; } finally { __disposeResources(env_1); }",
        "try { const a = __using(_stack, g()); } catch (_) { var _error = _, _hasError = true; }"
        "finally { __callDispose(_stack, _error, _hasError); }"}) {
    const auto module = lowered(script, "a.js");
    EXPECT_THAT(callsIn(*module), ElementsAre("g()"));
    EXPECT_EQ((*module->body)[0][0].text, "using");
  }
}

TEST(Compiled, Enums) {
  for (const std::string script :
       {"var E; (function (E) { E[E['A'] = 0] = 'A'; E['B'] = 'b'; })(E || (E = {}));",
        "var E = ((E2) => { E2[E2['A'] = 0] = 'A'; E2['B'] = 'b'; return E2; })(E || {});"}) {
    const auto module = lowered(script, "a.js");
    EXPECT_EQ(shape((*variableNamed(*module, "E").definition)[1]), "(object A:0 B:'b')");
    EXPECT_THAT(module->assignedProperties, IsEmpty());
  }
}

TEST(Compiled, Namespaces) {
  const auto module = lowered("var N; (function (N) { function f() {} N.f = f; })(N || (N = {}));", "a.js");
  const Node& call = (*variableNamed(*module, "N").definition)[1];
  EXPECT_EQ(shape(call[1]), "(object)");
  EXPECT_EQ(shape(*call[0].function->body->operands.back()), "(return N)");
}

} // namespace
} // namespace durable::ir
