#include "parsers/syntax/tree.h"

namespace durable::syntax {

const Node* Node::child(Field wanted) const {
  for (const Node& node : *this)
    if (node.field == wanted)
      return &node;
  return nullptr;
}

const Node* Node::child(Type wanted) const {
  for (const Node& node : *this)
    if (node.type == wanted)
      return &node;
  return nullptr;
}

const Node* Node::firstCode() const {
  for (const Node& node : *this)
    if (node.isCode())
      return &node;
  return nullptr;
}

} // namespace durable::syntax
