#pragma once

#include "checks/fixes/site.h"

namespace durable::fixes {

/// Puts statements that follow the site's own into a `try`, with a clean-up in its `finally`.
class TryWrapper {
public:
  explicit TryWrapper(const Site& site) : site_(site), rest_(site.after()) {}

  /// Whether `moveCleanUp` would part a declaration from its value. TypeScript may then infer another type.
  bool changesTypes(size_t position) const;
  /// The statement at `position` moves into the `finally`, and those before it into the `try`.
  std::optional<Edit> moveCleanUp(size_t position) const;
  /// The `try` takes at least `count` statements, and as many more as use their names.
  std::optional<Edit> addCleanUp(size_t count, std::string_view cleanUp) const;

private:
  std::string_view indent() const { return site_.indentAt(site_.statement().span.begin); }

  /// Whether the `return` after the clean-up can go into the `try`.
  bool takesReturn(size_t position) const;
  /// Each must have its lines to itself, and no name that they declare may be used above them.
  bool canWrap(Nodes statements) const;
  /// The text of statements, with the comments above and beside them.
  Span linesOf(size_t from, size_t to) const;
  /// The declarations among the first statements that must outlive them. Types count, so the text is
  /// searched.
  std::vector<const ir::Node*> neededLater(size_t count) const;
  Edit wrap(size_t count, uint32_t end, std::string_view finalizer) const;
  Edit replaceUpTo(uint32_t end, std::string_view hoisted, std::string_view body,
                   std::string_view finalizer) const;
  /// `const a = b` becomes `let a` above the `try` and `a = b` inside it.
  std::optional<Edit> hoisting(const std::vector<const ir::Node*>& needed, size_t count, uint32_t end,
                               std::string_view finalizer) const;

  const Site& site_;
  Nodes rest_;
};

} // namespace durable::fixes
