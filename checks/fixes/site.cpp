#include "checks/fixes/site.h"

#include "parsers/text.h"

namespace durable::fixes {
namespace {

using ir::Kind;

/// The field in which a constructor keeps its first parameter.
std::string_view fieldOfState(const ir::Function* constructor) {
  if (!constructor || constructor->parameters.empty() || constructor->parameters[0]->kind != Kind::Name)
    return {};
  std::string_view field;
  ir::walk(constructor->body, [&](const ir::Node& node) {
    if (node.kind == Kind::Assign && node[0].kind == Kind::Member && node[0][0].kind == Kind::This &&
        node[1].kind == Kind::Name && node[1].variable == constructor->parameters[0]->variable)
      field = node[0].text;
  });
  return field;
}

} // namespace

std::optional<Site> Site::at(const ir::Module& module, Span span) {
  // Nobody edits minified code, and each fix would search the whole bundle.
  constexpr size_t longestMeanLine = 10'000;
  if (module.file->text().size() / module.file->lineCount() > longestMeanLine)
    return std::nullopt;
  const ir::Function* function = nullptr;
  for (const ir::Function* candidate : module.functions)
    if (candidate->body && candidate->body->span.contains(span) &&
        (!function || function->span.contains(candidate->span)))
      function = candidate;
  if (!function || std::ranges::any_of(module.problems, [&](const Problem& problem) {
        return problem.span.begin <= function->span.end && function->span.begin <= problem.span.end;
      }))
    return std::nullopt;

  Site site(module, *function);
  const ir::Node* parent = nullptr;
  for (const ir::Node* node = function->body; node;) {
    site.ancestors_.push_back(node);
    if (node->kind > Kind::Block) {
      site.statement_ = node;
      // Lowering also makes blocks of `for` loops, cases and lists of declarations.
      const bool isInBraces =
          parent && parent->kind == Kind::Block && site.text(parent->span).starts_with('{');
      site.block_ = isInBraces ? parent : nullptr;
    }
    parent = node;
    const auto inner = std::ranges::find_if(
        node->operands, [&](const ir::Node* operand) { return operand && operand->span.contains(span); });
    node = inner == node->operands.end() ? nullptr : *inner;
  }
  return site.statement_ ? std::optional(site) : std::nullopt;
}

const ir::Node* Site::enclosing(Kind kind) const {
  const auto found = std::find_if(ancestors_.rbegin(), ancestors_.rend(),
                                  [&](const ir::Node* node) { return node->kind == kind; });
  return found == ancestors_.rend() ? nullptr : *found;
}

Nodes Site::before() const {
  return block_ ? Nodes(block_->operands.begin(), std::ranges::find(block_->operands, statement_)) : Nodes();
}

Nodes Site::after() const {
  return block_ ? block_->operands.subspan(before().size() + 1) : Nodes();
}

bool Site::isTypeScript() const {
  return file().path().ends_with("ts") || file().path().ends_with(".tsx");
}

const ir::Class* Site::classOfThis(const DurableClass& type) const {
  const auto isMember = [](const ir::Class& definition, const ir::Function* function) {
    return definition.constructor == function || std::ranges::any_of(definition.members, [&](const auto& it) {
             return it.function == function && !it.isStatic;
           });
  };
  const ir::Function* method = &function_;
  while (method->isArrow && method->outer)
    method = method->outer;
  for (const ClassValue* level = &type.type(); level; level = level->base)
    if (level->definition && isMember(*level->definition, method))
      return level->definition;
  return nullptr;
}

std::string Site::stateOf(const DurableClass& type) const {
  const ir::Class* definition = classOfThis(type);
  if (!definition)
    return {};
  // Compiled code has private fields that it cannot name.
  if (const std::string_view field = fieldOfState(definition->constructor);
      !field.empty() && contains(text(definition->span), field))
    return concat("this.", field);
  return type.type().framework ? "this.ctx" : "";
}

std::string Site::freshName(std::string_view wanted, Span within) const {
  std::string name(wanted);
  for (int number = 2; containsName(text(within), name); ++number)
    name = concat(wanted, std::to_string(number));
  return name;
}

std::string_view Site::indentStep() const {
  for (const ir::Function* function = &function_; function; function = function->outer) {
    const Span body = function->body->span;
    const std::string_view outer = indentAt(body.end - 1);
    const std::string_view inner = indentAt(nextCode(body.begin + 1));
    if (function->body->kind == Kind::Block && inner.size() > outer.size() && inner.starts_with(outer))
      return inner.substr(outer.size());
  }
  return indentAt(statement_->span.begin).starts_with('\t') ? "\t" : "  ";
}

bool Site::usesSemicolons() const {
  const ir::Function* outermost = &function_;
  while (outermost->outer)
    outermost = outermost->outer;
  return anyWithin(std::array{outermost->body}, [&](const ir::Node& node) {
    return (node.kind == Kind::Discard || node.kind == Kind::Return) && text(node.span).ends_with(';');
  });
}

std::string Site::compose(std::string_view indent, std::string_view code,
                          const std::vector<std::string_view>& parts) const {
  const bool keepsSemicolons = usesSemicolons();
  std::string composed;
  for (size_t at = 0; at < code.size(); ++at) {
    const char next = at + 1 < code.size() ? code[at + 1] : '\0';
    if (code[at] == '\n')
      composed += concat(lineEndAt(statement_->span.begin), next == '\n' ? "" : indent);
    else if (code[at] == '\t')
      composed += indentStep();
    else if (code[at] == '$')
      composed += parts.at(code[++at] - '0');
    else if (code[at] != ';' || keepsSemicolons || (next != '\n' && next != '\0'))
      composed += code[at];
  }
  return composed;
}

std::string Site::deepened(Span span, int levels) const {
  std::vector<Span> strings;
  ir::walk(function_.body, [&](const ir::Node& node) {
    if (node.kind == Kind::String || node.kind == Kind::Template)
      strings.push_back(node.span);
  });
  std::string result;
  uint32_t copied = span.begin;
  for (uint32_t number = file().position(span.begin).line + 1; number <= file().position(span.end).line;
       ++number) {
    const Span line = file().line(number);
    const auto holdsLineStart = [&](Span string) {
      return string.begin < line.begin && line.begin < string.end;
    };
    if (trim(text(line)).empty() || std::ranges::any_of(strings, holdsLineStart))
      continue;
    result += text({copied, line.begin});
    for (int level = 0; level < levels; ++level)
      result += indentStep();
    copied = line.begin;
  }
  return concat(result, text({copied, span.end}));
}

Edit Site::insertAbove(std::string lines) const {
  const uint32_t previous = before().empty() ? block_->span.begin + 1 : before().back()->span.end;
  const uint32_t from = endOfLineAfter(previous).value_or(statement_->span.begin);
  const uint32_t top = file().text().find_first_not_of(" \t\r\n", from);
  // Code that was commented out may have been pushed to the margin.
  const bool isAligned = indentAt(top) == indentAt(statement_->span.begin);
  return insert(isAligned ? top : statement_->span.begin, std::move(lines));
}

bool anyWithin(Nodes nodes, const NodeFilter& wanted) {
  bool found = false;
  for (const ir::Node* node : nodes)
    ir::walk(node, [&](const ir::Node& inner) { found = found || wanted(inner); });
  return found;
}

bool anyDirectly(Nodes nodes, const NodeFilter& wanted) {
  return std::ranges::any_of(nodes, [&](const ir::Node* node) {
    return node && (wanted(*node) || anyDirectly(node->operands, wanted));
  });
}

bool isKind(const ir::Node& node, std::initializer_list<Kind> kinds) {
  return std::ranges::find(kinds, node.kind) != kinds.end();
}

const ir::Node* expressionOf(const ir::Node& statement) {
  if (statement.kind != Kind::Discard)
    return nullptr;
  const ir::Node& whole = statement[0];
  return whole.kind == Kind::Await || (whole.kind == Kind::Unary && whole.text == "void") ? &whole[0]
                                                                                          : &whole;
}

bool isPlainPath(const ir::Node& node) {
  return node.kind == Kind::Name || node.kind == Kind::This ||
         (node.kind == Kind::Member && isPlainPath(node[0]));
}

bool isCallOf(const ir::Node& node, std::string_view name) {
  return node.kind == Kind::Call && (node[0].kind == Kind::Name || node[0].kind == Kind::Member) &&
         node[0].text == name;
}

} // namespace durable::fixes
