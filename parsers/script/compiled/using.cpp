// A compiler puts a block that has `using` in a `try`, whose `finally` disposes and throws the error again.
#include "parsers/script/compiled/restorer.h"
#include "parsers/text.h"

namespace durable::ir {
namespace {

bool callsOneOf(const Node& node, std::initializer_list<std::string_view> helpers) {
  return node.kind == Kind::Call && isOneOf(node[0].text, helpers);
}

} // namespace

void Restorer::restoreUsing(const Node& node) {
  if (node.kind == Kind::Try && node.optional(0)) {
    bool disposes = false;
    walk(node.optional(3), [&](const Node& part) {
      disposes |= callsOneOf(part, {"__disposeResources", "__callDispose"});
    });
    // The user's own `finally` may hold such a block, but then has no such handler.
    const Node* caught = node.optional(1);
    const Node* first = node.optional(2) ? node[2].optional(0) : nullptr;
    bool savesError = false;
    if (caught && first)
      walk(first, [&](const Node& part) {
        savesError |= (part.kind == Kind::Assign || part.kind == Kind::Declare) && variableOf(caught) &&
                      variableOf(part.optional(1)) == caught->variable &&
                      (part[0].text == "error" || part[0].text.starts_with("_error"));
      });
    if (disposes && savesError)
      edit(node) = node[0];
  } else if (node.kind == Kind::Declare && node.optional(1) &&
             callsOneOf(node[1], {"__addDisposableResource", "__using"}) && node[1].optional(2)) {
    edit(node) = *make(Kind::Declare, node.span, {&node[0], &node[1][2]}, "using");
  }
}

} // namespace durable::ir
