#include "checks/storage/cursors.h"

#include "checks/storage/surroundings.h"
#include "parsers/text.h"

namespace durable::storage {
namespace {

using NodeKind = ir::Kind;

/// An expression in one function of a path, with what encloses it.
struct Use {
  size_t depth;
  /// Outermost first, ending in the expression.
  std::vector<const ir::Node*> nodes;

  const ir::Node& node() const { return *nodes.back(); }
  const ir::Node& parent() const { return *nodes[nodes.size() - 2]; }
  Use outer(size_t levels = 1) const {
    return {depth, {nodes.begin(), nodes.end() - static_cast<long>(levels)}};
  }
  bool isFirstOperand() const { return parent().optional(0) == &node(); }
  /// The method that is called on it, if one is.
  std::string_view method() const {
    const ir::Node* call = nodes.size() > 2 ? nodes[nodes.size() - 3] : nullptr;
    return call && call->kind == NodeKind::Call && call->optional(0) == &parent() &&
                   parent().kind == NodeKind::Member
               ? parent().text
               : "";
  }
};

bool asksIfPresent(const ir::Node& parent, const ir::Node& operand) {
  switch (parent.kind) {
  case NodeKind::Unary: return parent.text == "!";
  case NodeKind::If:
  case NodeKind::Conditional:
  case NodeKind::Logical: return parent.optional(0) == &operand;
  case NodeKind::Binary:
    return isOneOf(parent.text, {"==", "===", "!=", "!=="}) &&
           (parent[0].kind == NodeKind::Nothing || parent[1].kind == NodeKind::Nothing);
  default: return false;
  }
}

const ir::Function* functionNamedBy(const ir::Node& name) {
  const ir::Node* definition =
      name.kind == NodeKind::Name && name.variable ? name.variable->definition : nullptr;
  const ir::Node* value = definition ? definition->optional(1) : nullptr;
  return value && value->kind == NodeKind::Function ? value->function : nullptr;
}

class Follower {
public:
  explicit Follower(const Path& path) : path_(path) {}

  Location placeOf(const Use& use) const { return path_[use.depth]->owner->module->at(use.node().span); }

  std::vector<Use> usesOfCall(size_t depth) const {
    const Step& step = *path_[depth];
    Use use{depth, nodesAround(step, step.at.span)};
    if (use.nodes.size() < 2 || use.node().span != step.at.span || use.node().kind != NodeKind::Call)
      return {};
    return usesOf(use);
  }

  /// Where the expression's value is put to use, through one variable or a `return`.
  std::vector<Use> usesOf(const Use& use) const {
    const ir::Node& parent = use.parent();
    if (parent.kind == NodeKind::Await && use.nodes.size() > 2)
      return usesOf(use.outer());
    if (parent.kind == NodeKind::Return && use.depth > 0)
      return usesOfCall(use.depth - 1);
    if (parent.kind != NodeKind::Declare || parent[0].kind != NodeKind::Name || !parent[0].variable ||
        parent[0].variable->reassigned)
      return {use};
    const Step& step = *path_[use.depth];
    std::vector<Use> uses;
    step.owner->effort->spend((use.nodes[0]->span.end - use.nodes[0]->span.begin) / Effort::perSearch);
    ir::walk(use.nodes[0], [&](const ir::Node& node) {
      if (node.kind != NodeKind::Name || node.variable != parent[0].variable || &node == &parent[0])
        return;
      const Use read{use.depth, nodesAround(step, node.span)};
      std::ranges::copy(read.nodes.size() > 1 && read.parent().kind == NodeKind::Return ? usesOf(read)
                                                                                        : std::vector{read},
                        std::back_inserter(uses));
    });
    return parent[0].variable->reads == 0 ? std::vector{use} : uses;
  }

  /// Whether the use asks if there is a value at all, itself or through a function of its file.
  static bool testsPresence(const Use& use) {
    const ir::Node& parent = use.parent();
    const ir::Function* function = parent.kind == NodeKind::Call ? functionNamedBy(parent[0]) : nullptr;
    const size_t position = std::ranges::find(parent.operands, &use.node()) - parent.operands.begin() - 1;
    if (!function || position >= function->parameters.size() ||
        function->parameters[position]->kind != NodeKind::Name)
      return asksIfPresent(parent, use.node());
    bool tests = false;
    ir::walk(function->body, [&](const ir::Node& node) {
      for (const ir::Node* operand : node.operands)
        tests |= operand && operand->kind == NodeKind::Name &&
                 operand->variable == function->parameters[position]->variable &&
                 asksIfPresent(node, *operand);
    });
    return tests;
  }

  bool isOptionalChain(const Use& use) const {
    const Span after{use.node().span.end, use.parent().span.end};
    return (use.parent().kind == NodeKind::Member || use.parent().kind == NodeKind::Index) &&
           use.isFirstOperand() && contains(placeOf(use).file->text(after), "?.");
  }

  CursorUse ofOne(const Use& call) const {
    CursorUse one{CursorUse::Kind::One, placeOf(call)};
    one.isCaught = std::ranges::any_of(call.nodes, [&](const ir::Node* it) {
      return it->kind == NodeKind::Try && it->optional(2) && (*it)[0].span.contains(call.node().span);
    });
    for (const Use& row : call.nodes.size() > 1 ? usesOf(call) : std::vector<Use>()) {
      const bool isOptional = row.nodes.size() > 2 && isOptionalChain(row);
      if (row.nodes.size() < 2 || (!testsPresence(row) && !isOptional) ||
          (one.fallback && !one.isOnlyOptional))
        continue;
      one.fallback = placeOf(row.outer(row.parent().kind == NodeKind::If ? 0 : 1));
      one.isOnlyOptional = isOptional && !testsPresence(row.outer());
    }
    return one;
  }

private:
  const Path& path_;
};

bool leavesEarly(const ir::Node& body) {
  bool leaves = false;
  ir::walk(&body, [&](const ir::Node& node) {
    leaves |= node.kind == NodeKind::Break || node.kind == NodeKind::Return;
  });
  return leaves;
}

} // namespace

CursorUse useOfCursor(const Path& path) {
  const Follower follower(path);
  const std::vector<Use> uses = follower.usesOfCall(path.size() - 1);
  CursorUse found{uses.empty() ? CursorUse::Kind::Other : CursorUse::Kind::Dropped,
                  uses.empty() ? Location() : follower.placeOf(uses[0])};
  for (const Use& use : uses) {
    if (use.nodes.size() < 2)
      return {};
    const ir::Node& parent = use.parent();
    const bool takesFirst = parent.kind == NodeKind::Declare && parent[0].kind == NodeKind::ArrayPattern &&
                            std::ranges::none_of(parent[0].operands, [](const ir::Node* it) {
                              return it && it->kind == NodeKind::Spread;
                            });
    const bool isUnread =
        parent.kind == NodeKind::Discard ||
        (parent.kind == NodeKind::Declare && parent[0].kind == NodeKind::Name) ||
        (parent.kind == NodeKind::Member && isOneOf(parent.text, {"rowsWritten", "rowsRead", "columnNames"}));
    if (use.method() == "one")
      return follower.ofOne(use.outer(2));
    if (use.method() == "next" || takesFirst ||
        (parent.kind == NodeKind::ForEach && parent.optional(2) && leavesEarly(parent[2])))
      found = {CursorUse::Kind::Partial, follower.placeOf(use)};
    else if (!isUnread)
      return {};
  }
  return found;
}

} // namespace durable::storage
