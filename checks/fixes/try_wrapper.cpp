#include "checks/fixes/try_wrapper.h"

#include "parsers/text.h"

#include <iterator>

namespace durable::fixes {
namespace {

using ir::Kind;
using ir::Node;

/// The `Declare` nodes by which the statements add names to their block.
std::vector<const Node*> declarationsIn(Nodes statements) {
  std::vector<const Node*> found;
  for (const Node* statement : statements) {
    if (statement->kind == Kind::Declare)
      found.push_back(statement);
    else if (statement->kind == Kind::Block)
      std::ranges::copy_if(statement->operands, std::back_inserter(found), [&](const Node* part) {
        return part->kind == Kind::Declare && part->span == statement->span;
      });
  }
  return found;
}

bool declares(const Node& declaration, const Node& name) {
  return name.kind == Kind::Name && name.variable && name.variable->definition == &declaration;
}

/// A `return` that runs no code and reads no field, so that it may as well come before the clean-up.
bool isPlainReturn(Nodes statements) {
  return statements.size() == 1 && statements[0]->kind == Kind::Return &&
         !anyWithin(statements, [](const Node& node) {
           return isKind(node, {Kind::Call, Kind::New, Kind::Await, Kind::TaggedTemplate, Kind::Assign,
                                Kind::This, Kind::Opaque});
         });
}

} // namespace

bool TryWrapper::changesTypes(size_t position) const {
  return site_.isTypeScript() && !neededLater(position).empty() && !takesReturn(position);
}

std::optional<Edit> TryWrapper::moveCleanUp(size_t position) const {
  const Nodes body = rest_.first(position);
  if (body.empty() || !canWrap(rest_.first(position + 1)))
    return std::nullopt;
  const Span cleanUp = linesOf(position, position + 1);
  const std::string finalizer = site_.deepened(cleanUp);
  const std::vector<const Node*> needed = neededLater(position);
  if (needed.empty())
    return wrap(position, cleanUp.end, finalizer);
  if (takesReturn(position)) {
    const Span last = linesOf(position + 1, position + 2);
    const std::string both =
        site_.compose(indent(), "$0\n\t$1", {site_.deepened(linesOf(0, position)), site_.deepened(last)});
    return replaceUpTo(last.end, "", both, finalizer);
  }
  return hoisting(needed, position, cleanUp.end, finalizer);
}

std::optional<Edit> TryWrapper::addCleanUp(size_t count, std::string_view cleanUp) const {
  while (!neededLater(count).empty() && count < rest_.size())
    ++count;
  if (count == 0 || !canWrap(rest_.first(count)))
    return std::nullopt;
  return wrap(count, linesOf(0, count).end, site_.compose("", "$0;", {cleanUp}));
}

bool TryWrapper::takesReturn(size_t position) const {
  const Nodes tail = rest_.subspan(position + 1);
  const Node& cleanUp = (*rest_[position])[0];
  return isPlainReturn(tail) && canWrap(rest_) &&
         (cleanUp.kind != Kind::Assign || !containsName(site_.text(tail[0]->span), cleanUp[0].text));
}

bool TryWrapper::canWrap(Nodes statements) const {
  uint32_t previous = site_.statement().span.end;
  for (const Node* statement : statements) {
    // Code between two statements is a type, which lowering drops and a block would hide.
    if (!site_.endOfLineAfter(previous) || site_.nextCode(previous) != statement->span.begin)
      return false;
    previous = statement->span.end;
  }
  const Nodes above = site_.block()->operands.first(site_.before().size() + 1);
  return site_.startsLine(site_.statement().span.begin) && site_.endOfLineAfter(previous) &&
         std::ranges::none_of(declarationsIn(statements), [&](const Node* declaration) {
           return anyWithin(above, [&](const Node& node) { return declares(*declaration, node); });
         });
}

Span TryWrapper::linesOf(size_t from, size_t to) const {
  const uint32_t above =
      *site_.endOfLineAfter(from == 0 ? site_.statement().span.end : rest_[from - 1]->span.end);
  return {static_cast<uint32_t>(site_.file().text().find_first_not_of(" \t\r\n", above)),
          *site_.endOfLineAfter(rest_[to - 1]->span.end)};
}

std::vector<const Node*> TryWrapper::neededLater(size_t count) const {
  std::vector<const Node*> needed = declarationsIn(rest_.first(count));
  if (needed.empty() || count == rest_.size())
    return {};
  const std::string_view later = site_.text({rest_[count - 1]->span.end, site_.block()->span.end});
  std::erase_if(needed, [&](const Node* declaration) {
    const std::string_view written = site_.text(declaration->span);
    return !written.starts_with("using") && !written.starts_with("await") &&
           !anyWithin(declaration->operands.first(1), [&](const Node& node) {
             return declares(*declaration, node) && containsName(later, node.text);
           });
  });
  return needed;
}

Edit TryWrapper::wrap(size_t count, uint32_t end, std::string_view finalizer) const {
  const Node& first = *rest_[0];
  const Span body = linesOf(0, count);
  if (count > 1 || first.kind != Kind::Try || first.optional(3))
    return replaceUpTo(end, "", site_.deepened(body), finalizer);
  return site_.replace(
      {first.span.end, end},
      site_.compose(indent(), " finally {\n\t$0\n}$1", {finalizer, site_.text({first.span.end, body.end})}));
}

Edit TryWrapper::replaceUpTo(uint32_t end, std::string_view hoisted, std::string_view body,
                             std::string_view finalizer) const {
  return site_.replace(
      {linesOf(0, 1).begin, end},
      site_.compose(indent(), "$0try {\n\t$1\n} finally {\n\t$2\n}", {hoisted, body, finalizer}));
}

std::optional<Edit> TryWrapper::hoisting(const std::vector<const Node*>& needed, size_t count, uint32_t end,
                                         std::string_view finalizer) const {
  Span remaining = linesOf(0, count);
  std::string hoisted;
  std::string body;
  for (const Node* declaration : needed) {
    const Node& name = (*declaration)[0];
    const Span afterName{site_.nextCode(name.span.end), declaration->span.end};
    // TypeScript infers the type of a bare `let` only where no closure uses it.
    const bool isCaptured = anyWithin(rest_, [&](const Node& closure) {
      return closure.kind == Kind::Function &&
             anyWithin(std::array{&closure}, [&](const Node& node) { return declares(*declaration, node); });
    });
    const std::string_view keyword = trim(site_.text({declaration->span.begin, name.span.begin}));
    if (name.kind != Kind::Name || !isOneOf(keyword, {"const", "let"}) || !declaration->optional(1) ||
        std::ranges::find(rest_, declaration) == rest_.end() || (isCaptured && site_.isTypeScript()))
      return std::nullopt;
    const std::string_view type = site_.text({afterName.begin, (*declaration)[1].span.begin});
    const size_t equals = type.find('=');
    if (equals != type.rfind('=') || type.substr(0, equals).find_first_of("\r\n/") != std::string_view::npos)
      return std::nullopt;
    hoisted += site_.compose(indent(), "let $0$1;\n", {name.text, trim(type.substr(0, equals))});
    body += concat(site_.deepened({remaining.begin, declaration->span.begin}), name.text, " ");
    remaining.begin = afterName.begin + equals;
  }
  return replaceUpTo(end, hoisted, concat(body, site_.deepened(remaining)), finalizer);
}

} // namespace durable::fixes
