#include "checks/trace/term.h"

#include "checks/trace/step.h"

#include <llvm/ADT/DenseSet.h>

namespace durable {

bool anyTestIn(const Value& condition, bool holds, const TestFilter& wanted) {
  std::vector<std::pair<const Value*, bool>> open{{&condition, holds}};
  llvm::SmallDenseSet<const Term*> seen;
  while (!open.empty()) {
    const auto [value, outcome] = open.back();
    open.pop_back();
    const Term* term = value->term;
    if (!term || !term->isTest) {
      if (!value->isUnset() && !value->truth() && wanted({*value}, outcome))
        return true;
    } else if (term->kind == Term::Kind::Comparison && !term->text.empty()) {
      if (wanted({term->left, term->text, term->right}, outcome))
        return true;
    } else if (term->kind != Term::Kind::Failure && seen.insert(term).second) {
      open.emplace_back(&term->right, outcome);
      open.emplace_back(&term->left, outcome != (term->kind == Term::Kind::Not));
      // `if (late) return true` stands for its condition.
      const Value& given = term->kind == Term::Kind::Overwrite ? term->right : term->left;
      if (term->kind != Term::Kind::Variable && term->guards && given.has(Atom::Kind::Boolean) &&
          given.truth())
        open.emplace_back(&term->guards->condition, term->guards->holds == (given.truth() == outcome));
    }
  }
  return false;
}

void forEachTermOf(const Value& value, const std::function<void(const Term&)>& visit) {
  std::vector<const Term*> open{value.term};
  llvm::SmallDenseSet<const Term*> seen;
  while (!open.empty()) {
    const Term* term = open.back();
    open.pop_back();
    if (!term || !seen.insert(term).second)
      continue;
    visit(*term);
    open.insert(open.end(), {term->right.term, term->left.term});
  }
}

} // namespace durable
