#include "checks/fixes/fixes.h"
#include "checks/fixes/site.h"
#include "parsers/text.h"

namespace durable::fixes {
namespace {

using ir::Kind;
using ir::Node;

bool isKind(const Node& node, std::initializer_list<Kind> kinds) {
  return std::ranges::find(kinds, node.kind) != kinds.end();
}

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

/// Puts statements that follow the site's own into a `try`, with a clean-up in its `finally`.
class Wrapper {
public:
  explicit Wrapper(const Site& site) : site_(site), rest_(site.after()) {}

  /// The statement at `position` moves into the `finally`, and those before it into the `try`.
  std::optional<Edit> moveCleanUp(size_t position) const {
    const Nodes body = rest_.first(position);
    const Nodes tail = rest_.subspan(position + 1);
    if (body.empty() || !canWrap(rest_.first(position + 1)))
      return std::nullopt;
    const Span cleanUp = linesOf(position, position + 1);
    const std::string finalizer = site_.deepened(cleanUp);
    const std::vector<const Node*> needed = neededLater(position);
    if (needed.empty())
      return wrap(position, cleanUp.end, finalizer);
    if (isPlainReturn(tail) && canWrap(rest_)) {
      const Span last = linesOf(position + 1, position + 2);
      const std::string both =
          site_.compose(indent(), "$0\n\t$1", {site_.deepened(linesOf(0, position)), site_.deepened(last)});
      return replaceUpTo(last.end, "", both, finalizer);
    }
    return hoisting(needed, position, cleanUp.end, finalizer);
  }

  /// The `try` takes at least `count` statements, and as many more as use their names.
  std::optional<Edit> addCleanUp(size_t count, std::string_view cleanUp) const {
    while (!neededLater(count).empty() && count < rest_.size())
      ++count;
    if (count == 0 || !canWrap(rest_.first(count)))
      return std::nullopt;
    return wrap(count, linesOf(0, count).end, site_.compose("", "$0;", {cleanUp}));
  }

private:
  std::string_view indent() const { return site_.indentAt(site_.statement().span.begin); }

  /// Each must have its lines to itself, and no name that they declare may be used above them.
  bool canWrap(Nodes statements) const {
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

  /// The text of statements, with the comments above and beside them.
  Span linesOf(size_t from, size_t to) const {
    const uint32_t above =
        *site_.endOfLineAfter(from == 0 ? site_.statement().span.end : rest_[from - 1]->span.end);
    return {static_cast<uint32_t>(site_.file().text().find_first_not_of(" \t\r\n", above)),
            *site_.endOfLineAfter(rest_[to - 1]->span.end)};
  }

  /// The declarations among the first statements that must outlive them. Types count, so the text is
  /// searched.
  std::vector<const Node*> neededLater(size_t count) const {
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

  Edit wrap(size_t count, uint32_t end, std::string_view finalizer) const {
    const Node& first = *rest_[0];
    const Span body = linesOf(0, count);
    if (count > 1 || first.kind != Kind::Try || first.optional(3))
      return replaceUpTo(end, "", site_.deepened(body), finalizer);
    return site_.replace({first.span.end, end},
                         site_.compose(indent(), " finally {\n\t$0\n}$1",
                                       {finalizer, site_.text({first.span.end, body.end})}));
  }

  Edit replaceUpTo(uint32_t end, std::string_view hoisted, std::string_view body,
                   std::string_view finalizer) const {
    return site_.replace(
        {linesOf(0, 1).begin, end},
        site_.compose(indent(), "$0try {\n\t$1\n} finally {\n\t$2\n}", {hoisted, body, finalizer}));
  }

  /// `const a = b` becomes `let a` above the `try` and `a = b` inside it.
  std::optional<Edit> hoisting(const std::vector<const Node*>& needed, size_t count, uint32_t end,
                               std::string_view finalizer) const {
    Span remaining = linesOf(0, count);
    std::string hoisted;
    std::string body;
    for (const Node* declaration : needed) {
      const Node& name = (*declaration)[0];
      const Span afterName{site_.nextCode(name.span.end), declaration->span.end};
      // TypeScript infers the type of a bare `let` only where no closure uses it.
      const bool isCaptured = anyWithin(rest_, [&](const Node& closure) {
        return closure.kind == Kind::Function && anyWithin(std::array{&closure}, [&](const Node& node) {
                 return declares(*declaration, node);
               });
      });
      const std::string_view keyword = trim(site_.text({declaration->span.begin, name.span.begin}));
      if (name.kind != Kind::Name || !isOneOf(keyword, {"const", "let"}) || !declaration->optional(1) ||
          std::ranges::find(rest_, declaration) == rest_.end() || (isCaptured && site_.isTypeScript()))
        return std::nullopt;
      const std::string_view type = site_.text({afterName.begin, (*declaration)[1].span.begin});
      const size_t equals = type.find('=');
      if (equals != type.rfind('=') ||
          type.substr(0, equals).find_first_of("\r\n/") != std::string_view::npos)
        return std::nullopt;
      hoisted += site_.compose(indent(), "let $0$1;\n", {name.text, trim(type.substr(0, equals))});
      body += concat(site_.deepened({remaining.begin, declaration->span.begin}), name.text, " ");
      remaining.begin = afterName.begin + equals;
    }
    return replaceUpTo(end, hoisted, concat(body, site_.deepened(remaining)), finalizer);
  }

  const Site& site_;
  Nodes rest_;
};

/// What the site's statement gives a value to, if that is all it does.
const Node* targetOf(const Site& site) {
  const Node& statement = site.statement();
  if (!site.block())
    return nullptr;
  if (statement.kind == Kind::Declare)
    return statement[0].kind == Kind::Name ? &statement[0] : nullptr;
  const bool assigns = statement.kind == Kind::Discard && statement[0].kind == Kind::Assign;
  return assigns && statement[0].text.empty() ? &statement[0][0] : nullptr;
}

size_t positionOf(Nodes statements, const NodeFilter& wanted) {
  return std::ranges::find_if(statements,
                              [&](const Node* statement) {
                                return statement->kind == Kind::Discard && wanted((*statement)[0]);
                              }) -
         statements.begin();
}

bool awaits(Nodes statements) {
  return anyDirectly(statements, [](const Node& node) {
    return node.kind == Kind::Await || (node.kind == Kind::ForEach && node.text == "await");
  });
}

} // namespace

Fixes clearInFinally(const Step& timer, const TimerFate& fate) {
  const std::optional<Site> site = Site::of(timer);
  const Node* handle = site ? targetOf(*site) : nullptr;
  if (!handle || handle->kind != Kind::Name || !handle->variable ||
      handle->variable->owner != &site->function())
    return {};
  const Node& statement = site->statement();
  if ((statement.kind == Kind::Declare ? statement[1] : statement[0][1]).span != timer.at.span)
    return {};
  const auto isHandle = [&](const Node& node) {
    return node.kind == Kind::Name && node.variable == handle->variable;
  };
  const auto clears = [&](const Node& node) {
    return (isCallOf(node, "clearInterval") || isCallOf(node, "clearTimeout")) && node.optional(1) &&
           isHandle(node[1]);
  };
  const Nodes rest = site->after();
  const Wrapper wrapper(*site);
  const std::string clear =
      concat(timer.is(Effect::Interval) ? "clearInterval(" : "clearTimeout(", handle->text, ")");
  const size_t position = positionOf(rest, clears);
  const bool endsWithWork = position < rest.size();

  std::optional<Edit> edit;
  if (endsWithWork) {
    edit = wrapper.moveCleanUp(position);
    // Clearing twice is harmless, so the `try` may also reach past a clear that stays where it is.
    if (!edit && !handle->variable->reassigned)
      edit = wrapper.addCleanUp(position + 1, clear);
  } else if (fate.verdict == TimerFate::Verdict::ClearSkipped ? anyDirectly(rest, clears) : awaits(rest)) {
    edit = wrapper.addCleanUp(rest.size(), clear);
  }
  if (!edit)
    return {};
  // With no clear at the end of the work, or with an early return of a promise or a stream, the timer may be
  // meant to outlive the function.
  const bool isSafe = endsWithWork && !anyDirectly(rest.first(position), [](const Node& node) {
                        return node.kind == Kind::Return && anyWithin(node.operands, [](const Node& part) {
                                 return isKind(part, {Kind::Call, Kind::New, Kind::Name, Kind::This});
                               });
                      });
  return {{concat("Clear the ", timer.is(Effect::Interval) ? "interval" : "timer", " in a `finally` block"),
           isSafe,
           {*edit}}};
}

Fixes resetInFinally(const Step& assignment) {
  const std::optional<Site> site = Site::of(assignment);
  const Node* flag = site ? targetOf(*site) : nullptr;
  if (!flag || site->statement().kind == Kind::Declare)
    return {};
  const auto resets = [&](const Node& node) {
    return node.kind == Kind::Assign && site->text(node[0].span) == site->text(flag->span) &&
           isKind(node[1], {Kind::Boolean, Kind::Nothing});
  };
  const Nodes rest = site->after();
  const size_t position = positionOf(rest, resets);
  const std::optional<Edit> edit =
      position < rest.size() ? Wrapper(*site).moveCleanUp(position) : std::nullopt;
  if (!edit)
    return {};
  // An early way out may leave the flag set on purpose, and after an early reset it may be someone else's.
  const bool isStraight = !anyDirectly(
      rest.first(position), [&](const Node& node) { return node.kind == Kind::Return || resets(node); });
  return {{"Reset the flag in a `finally` block", isStraight, {*edit}}};
}

} // namespace durable::fixes
