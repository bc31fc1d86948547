#include "checks/storage/surroundings.h"

namespace durable::storage {
namespace {

bool holdsPlace(const ir::Node* node, Span place) {
  return node && node->span.begin <= place.begin && place.end <= node->span.end;
}

bool alwaysThrows(const ir::Node& handler) {
  const auto statements = handler.operands;
  bool leaves = false;
  ir::walk(&handler, [&](const ir::Node& node) {
    leaves |= node.kind == ir::Kind::Return || node.kind == ir::Kind::Continue;
  });
  return !leaves && !statements.empty() && statements.back() && statements.back()->kind == ir::Kind::Throw;
}

} // namespace

std::vector<const ir::Node*> nodesAround(const Step& step, Span place) {
  std::vector<const ir::Node*> nodes;
  const ir::Function* function = step.owner->function;
  for (const ir::Node* node = function ? function->body : nullptr; node;) {
    nodes.push_back(node);
    const auto inner =
        std::ranges::find_if(node->operands, [&](const ir::Node* it) { return holdsPlace(it, place); });
    node = inner == node->operands.end() ? nullptr : *inner;
  }
  return nodes;
}

const ir::Node* tryAround(const Step& step) {
  const ir::Node* innermost = nullptr;
  for (const ir::Node* node : nodesAround(step, step.at.span))
    if (node->kind == ir::Kind::Try && node->optional(2) && holdsPlace(node->optional(0), step.at.span))
      innermost = node;
  return innermost;
}

const ir::Node* catcherOn(const Path& path) {
  for (size_t i = path.size(); i-- > 0;)
    if (const ir::Node* attempt = tryAround(*path[i]); attempt && !alwaysThrows((*attempt)[2]))
      return attempt;
  return nullptr;
}

} // namespace durable::storage
