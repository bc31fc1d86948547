#include "lowered.h"

#include "checks/files/parallel.h"
#include "parsers/text.h"

#include <gmock/gmock.h>
#include <memory>

namespace durable::ir {

std::string shape(const Node& node) {
  const auto list = [&](std::string_view head) {
    std::string text = concat("(", head);
    for (const Node* operand : node.operands)
      text += operand ? " " + shape(*operand) : "";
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
  case Kind::New: return list("new");
  case Kind::Assign: return list(concat(node.text, "="));
  case Kind::Number: return std::to_string(static_cast<int>(node.number));
  case Kind::Object: return list("object");
  case Kind::Property: return concat(node.text, ":", shape(node[0]));
  case Kind::Block: return list("do");
  case Kind::Discard: return shape(node[0]);
  case Kind::Return: return list("return");
  case Kind::Super: return "super";
  default: return list("?");
  }
}

std::unique_ptr<Module> lowered(const std::string& text, const std::string& path) {
  std::unique_ptr<Module> module;
  onLargeStack([&] { module = lower(std::make_shared<SourceFile>(path, text)); });
  return module;
}

std::string shapeOf(const std::string& expression, const std::string& path) {
  const auto module = lowered("async function f() { return " + expression + "; }", path);
  return module->problems.empty() ? shape((*module->functions.at(0)->body)[0][0]) : "a syntax error";
}

std::vector<std::string> callsIn(const Module& module) {
  std::vector<std::string> calls;
  walk(module.body, [&](const Node& node) {
    // The calls that lowering adds have no parentheses of their own.
    if (node.kind == Kind::Call && node.span.end != node[0].span.end)
      calls.emplace_back(module.file->text(node.span));
  });
  return calls;
}

void expectRead(std::initializer_list<std::string> scripts, const std::string& path) {
  for (const std::string& script : scripts) {
    const auto module = lowered(script, path);
    EXPECT_THAT(module->problems, ::testing::IsEmpty()) << path << ": " << script;
    EXPECT_THAT(callsIn(*module), ::testing::ElementsAre("g()")) << path << ": " << script;
  }
}

} // namespace durable::ir
