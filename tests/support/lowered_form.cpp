#include "tests/support/lowered_form.h"

#include <map>
#include <sstream>

namespace durable::testing {
namespace {

class Description {
public:
  std::string of(const ir::Module& module) {
    for (const ir::Node* statement : module.body->operands)
      add(statement);
    for (const ir::Variable* variable : module.variables)
      out_ << "\nvariable " << variable->name << ' ' << variable->importedFrom << ' '
           << variable->importedName;
    for (const auto& [name, entry] : std::map(module.exports.begin(), module.exports.end()))
      start("export", entry.span) << name << ' ' << entry.from << ' ' << entry.importedName;
    for (const std::string_view specifier : module.starExports)
      out_ << "\nexport * " << specifier;
    return out_.str();
  }

private:
  std::ostream& start(std::string_view what, Span span) {
    return out_ << '\n' << what << " at " << span.begin << ' ';
  }

  void add(const ir::Node* node) {
    if (!node) {
      out_ << " none";
    } else if (node->kind == ir::Kind::Opaque) {
      // The parsers group the parts of JSX differently, and only the code in them matters.
      for (const ir::Node* operand : node->operands)
        if (operand->kind == ir::Kind::Spread)
          add(operand->operands[0]);
        else if (operand->kind == ir::Kind::Opaque || operand->kind == ir::Kind::Function ||
                 operand->kind == ir::Kind::Call || operand->kind == ir::Kind::Await)
          add(operand);
    } else {
      // The parsers differ on where `await using` starts.
      const bool isStatement = node->kind >= ir::Kind::Block;
      start(std::to_string(static_cast<int>(node->kind)), isStatement ? Span() : node->span) << node->text;
      addPayload(*node);
      for (const ir::Node* operand : node->operands)
        add(operand);
      out_ << ')';
    }
  }

  void addPayload(const ir::Node& node) {
    if (node.kind == ir::Kind::Number || node.kind == ir::Kind::Boolean)
      out_ << node.number;
    if (node.kind == ir::Kind::Name && node.variable)
      out_ << " slot " << node.variable->slot << (node.variable->reassigned ? " reassigned" : "");
    if (node.kind == ir::Kind::Function)
      add(node.function);
    if (node.kind != ir::Kind::Class)
      return;
    start("class", node.definition->nameSpan)
        << node.definition->name << node.definition->isAbstract << node.definition->isDecorated;
    add(node.definition->base);
    add(node.definition->constructor);
    for (const ir::Member& member : node.definition->members) {
      start("member", member.nameSpan) << member.name << static_cast<int>(member.visibility) << member.isField
                                       << member.isStatic << member.isDecorated;
      add(member.function);
    }
  }

  void add(const ir::Function* function) {
    if (!function)
      return;
    start("function", function->nameSpan) << function->name << function->isAsync << function->isArrow
                                          << function->isGetter << function->isSetter;
    for (const ir::Node* parameter : function->parameters)
      add(parameter);
    add(function->body);
  }

  std::ostringstream out_;
};

} // namespace

std::string describe(const ir::Module& module) {
  return Description().of(module);
}

} // namespace durable::testing
