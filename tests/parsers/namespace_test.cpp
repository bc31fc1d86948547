#include "lowered.h"

#include <gmock/gmock.h>

namespace durable::ir {
namespace {

/// The statements of the namespace that the name stands for.
const Node& bodyOfNamespace(const Node& name) {
  return *(*name.variable->definition)[1][0].function->body;
}

const Node& exportsOfNamespace(const Node& name) {
  return (*bodyOfNamespace(name).operands.back())[0];
}

TEST(Namespaces, GiveWhatTheyExport) {
  const auto module =
      lowered("namespace N { export const a = 1, b = 2; const c = 3; export function f() {} }");
  EXPECT_EQ(shape(exportsOfNamespace((*module->body)[0][0])), "(object a:a b:b f:f)");
  EXPECT_THAT(module->exports, ::testing::IsEmpty());
  EXPECT_EQ(module->variables.size(), 1U);
}

TEST(Namespaces, MayBeExportedAndNested) {
  const auto module = lowered(
      "export namespace N { export namespace M { export const a = 1; } namespace L { export let b; } }");
  ASSERT_EQ(module->exports.size(), 1U);
  const Node& outer = exportsOfNamespace(*module->exports.at("N").value);
  ASSERT_EQ(shape(outer), "(object M:M)");
  EXPECT_EQ(shape(exportsOfNamespace(outer[0][0])), "(object a:a)");
}

TEST(Namespaces, LeaveAClassOfTheSameNameAsItIs) {
  const auto module = lowered("export class A {} export namespace A { export const b = g(); }");
  const Variable& variable = *module->exports.at("A").value->variable;
  EXPECT_EQ((*variable.definition)[1].kind, Kind::Class);
  EXPECT_FALSE(variable.reassigned);
  EXPECT_THAT(callsIn(*module), ::testing::ElementsAre("g()"));
}

TEST(Namespaces, DeclareNothingIfTheyHoldOnlyTypes) {
  const auto module =
      lowered("declare namespace N { export const a: 1; } namespace M { export type T = 1; }");
  EXPECT_THAT(module->problems, ::testing::IsEmpty());
  EXPECT_THAT(module->variables, ::testing::IsEmpty());
  EXPECT_THAT(module->exports, ::testing::IsEmpty());
}

} // namespace
} // namespace durable::ir
