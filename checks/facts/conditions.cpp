#include "checks/facts/conditions.h"

#include <iterator>
#include <llvm/Support/SaveAndRestore.h>

namespace durable {
namespace {

using Kind = Atom::Kind;

/// A condition that is made of more is not known, which no claim can rest on.
constexpr size_t mostTerms = 2000;

/// The truth of a value that is one of several.
template <typename Range, typename Judge>
Truth oneOf(const Range& alternatives, Judge judge) {
  Truth all{{false, false}, {true, true}};
  for (const auto& alternative : alternatives) {
    const Truth one = judge(alternative);
    for (size_t outcome = 0; outcome < 2; ++outcome) {
      all.may[outcome] |= one.may[outcome];
      all.canBeMade[outcome] &= one.canBeMade[outcome];
    }
  }
  return all;
}

/// What a member of a remote operation's result is. Empty if it does not tell success from failure.
/// Source: the Fetch standard's `Response`, and D1's `D1Result`.
std::vector<Atom> outcomesOf(std::string_view member, bool isResponse, bool isRefused) {
  const auto number = [](double value) { return Atom{.kind = Kind::Number, .number = value}; };
  if (member == "ok" || (member == "success" && !isResponse))
    return {{.kind = Kind::Boolean, .number = isRefused ? 0.0 : 1.0}};
  if (member == "error" && !isResponse)
    return {{Kind::Nothing}};
  if (member == "status" && isResponse)
    return isRefused ? std::vector{number(403), number(500)} : std::vector{number(200)};
  return {};
}

bool hasAlternatives(const Term& term) {
  return term.kind >= Term::Kind::Either;
}

} // namespace

struct Conditions::Possibility {
  enum Kind : uint8_t {
    Anything,
    Constant,
    /// Neither null nor false.
    Present,
    /// The time of an alarm that is due.
    Due,
    Setting,
    /// What `alarm` is told when it is not being retried.
    FirstTry,
    /// The result of the remote `step`.
    Answer,
    /// What `step` read, or its `member`.
    Remembered,
  };

  Kind kind = Anything;
  Atom atom{};
  const Step* step = nullptr;
  const Place* cell = nullptr;

  static Possibility of(Atom::Kind kind, double number = 0) {
    return {Constant, {.kind = kind, .number = number}};
  }
  bool is(Atom::Kind wanted) const { return kind == Constant && atom.kind == wanted; }
};

Truth Conditions::truthOf(const Value& condition) const {
  if (const std::optional<bool> truth = condition.truth();
      truth && !(condition.term && hasAlternatives(*condition.term)))
    return Truth::certainly(*truth);
  if (depth_ == 0)
    looked_ = 0;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (!condition.term)
    return oneOf(possibilitiesOfAtoms(condition), [&](const Possibility& it) { return truthOf(it); });
  if (const auto found = known_.find(condition.term); found != known_.end())
    return found->second;
  type_.effort().spend(1);
  const Truth truth = ++looked_ > mostTerms ? Truth() : judge(*condition.term, condition);
  return known_[condition.term] = truth;
}

bool Conditions::mayPass(const Guard& guard) const {
  const Truth truth = truthOf(guard.condition);
  return guard.form == Guard::Form::PossibleExit || truth.may[guard.holds] || !truth.may[!guard.holds];
}

Truth Conditions::judge(const Term& term, const Value& value) const {
  if (hasAlternatives(term))
    return oneOf(alternativesOf(term), [&](const Value& it) { return truthOf(it); });
  switch (term.kind) {
  case Term::Kind::Not: return !truthOf(term.left);
  case Term::Kind::And: return truthOf(term.left) && truthOf(term.right);
  case Term::Kind::Or: return truthOf(term.left) || truthOf(term.right);
  case Term::Kind::Comparison: return term.text.empty() ? truthOf(term.left) : compare(term);
  case Term::Kind::Failure:
    if (scenario_ != Scenario::Any && !isFailing(scenario_))
      return Truth::certainly(false);
    if (term.left.isUnset())
      return {};
    return !flow_.mayFulfil(term.left)   ? Truth::certainly(true)
           : !flow_.mayReject(term.left) ? Truth::certainly(false)
                                         : Truth();
  default: return oneOf(possibilitiesOf(value), [&](const Possibility& it) { return truthOf(it); });
  }
}

Truth Conditions::truthOf(const Possibility& possibility) const {
  const Possibility it = settled(possibility);
  if (it.kind == Possibility::Setting)
    return Truth::setting();
  if (it.kind == Possibility::Present || it.kind == Possibility::Due || it.is(Kind::Time) ||
      (it.kind == Possibility::Answer && it.step->has(Trait::Fetches)))
    return Truth::certainly(true);
  const std::optional<bool> truth =
      it.kind == Possibility::Constant ? Value(&it.atom, 1).truth() : std::nullopt;
  return truth ? Truth::certainly(*truth) : Truth();
}

Truth Conditions::compare(const Term& comparison) const {
  const auto isLiteral = [](const Possibility& it) {
    return it.kind == Possibility::Constant && (it.atom.kind <= Kind::Number || it.atom.isExactString());
  };
  const auto pair = [&](const Possibility& a, const Possibility& b) {
    if (a.kind == Possibility::Setting || b.kind == Possibility::Setting)
      return isLiteral(a) || isLiteral(b) || a.is(Kind::Time) || b.is(Kind::Time) ? Truth::setting()
                                                                                  : Truth();
    const auto isLater = [](const Possibility& it) { return it.is(Kind::Time) && !(it.atom.number < 0); };
    if ((a.kind == Possibility::Due && isLater(b)) || (b.kind == Possibility::Due && isLater(a)))
      return Truth::certainly(comparison.text != "==" && a.kind == Possibility::Due);
    if (comparison.text != "==")
      return a.is(Kind::Number) && b.is(Kind::Number)
                 ? Truth::certainly(comparison.text == "<" ? a.atom.number < b.atom.number
                                                           : a.atom.number <= b.atom.number)
                 : Truth();
    if (isLiteral(a) && isLiteral(b))
      return Truth::certainly(a.atom == b.atom);
    const bool isAgainstNothing = a.is(Kind::Nothing) || b.is(Kind::Nothing);
    return isAgainstNothing && !truthOf(a.is(Kind::Nothing) ? b : a).may[0] ? Truth::certainly(false)
                                                                            : Truth();
  };
  const Possibilities right = possibilitiesOf(comparison.right);
  return oneOf(possibilitiesOf(comparison.left), [&](const Possibility& a) {
    return oneOf(right, [&](const Possibility& b) { return pair(settled(a), settled(b)); });
  });
}

bool Conditions::isGiven(const Term& term) const {
  for (const Guard* guard = term.guards; guard; guard = guard->outer)
    if (!mayPass(*guard))
      return false;
  return !term.step || flow_.reaches(*term.step);
}

/// Whether no path to a point with the `known` guards goes round the assignment.
bool Conditions::replacesEarlier(const Term& overwrite, const Guard* known) const {
  for (const Guard* guard = overwrite.guards; guard; guard = guard->outer) {
    const Guard* shared = known;
    while (shared && (shared->condition.term != guard->condition.term || shared->holds != guard->holds))
      shared = shared->outer;
    if (!shared && truthOf(guard->condition).may[!guard->holds])
      return false;
  }
  return !overwrite.step || (scenario_ != Scenario::Any && scenario_ != Scenario::Rejecting);
}

std::vector<Value> Conditions::alternativesOf(const Term& term) const {
  if (term.kind == Term::Kind::Either)
    return {term.left, term.right};
  if (term.kind == Term::Kind::When)
    return isGiven(term) ? std::vector{term.left} : std::vector<Value>();
  std::vector<Value> values;
  const bool isRead = term.kind == Term::Kind::Variable;
  const Value* earlier = &term.left;
  for (const Term* write = isRead ? earlier->term : &term; write && write->kind == Term::Kind::Overwrite;
       write = earlier->term) {
    if (isGiven(*write)) {
      values.push_back(write->right);
      if (replacesEarlier(*write, isRead ? term.guards : nullptr))
        return values;
    }
    earlier = &write->left;
  }
  values.push_back(*earlier);
  return values;
}

Conditions::Possibilities Conditions::possibilitiesOfAtoms(const Value& value) const {
  const Sources sources = value.origins.sources;
  const bool isAtRest = scenario_ == Scenario::Idle || scenario_ == Scenario::Woken;
  if (isAtRest && sources.has(Source::Config) &&
      (sources - Sources{Source::Config, Source::Version, Source::Identity}).empty() && value.open)
    return {{Possibility::Setting}};
  // An alarm that is pending wakes the object just as the one that is not set would have.
  if (scenario_ == Scenario::Idle && (sources - Sources{Source::Counted}) == Sources{Source::PendingAlarm})
    return {{Possibility::Setting}};
  if (scenario_ != Scenario::Any && !isFailing(scenario_) && sources == Sources{Source::RetryCount})
    return {{Possibility::FirstTry}};
  Possibilities all(value.open || value.unstable ? 1 : 0);
  for (const Atom& atom : value.atoms())
    if (atom.kind != Kind::Pending)
      all.push_back({atom.isPlatform() ? Possibility::Present : Possibility::Constant, atom});
  return all;
}

Conditions::Possibilities Conditions::possibilitiesOf(const Value& value) const {
  constexpr size_t mostPossibilities = 16;
  const Term* term = value.term;
  if (!term || (value.constant() && !hasAlternatives(*term)))
    return possibilitiesOfAtoms(value);
  type_.effort().spend(1);
  if (++looked_ > mostTerms)
    return {{}};
  Possibilities all;
  const auto add = [&](const Value& more) {
    std::ranges::copy(possibilitiesOf(more), std::back_inserter(all));
  };
  if (hasAlternatives(*term)) {
    std::ranges::for_each(alternativesOf(*term), add);
  } else if (term->kind == Term::Kind::Fallback || term->kind == Term::Kind::Or) {
    bool mayFallBack = false;
    for (const Possibility& it : possibilitiesOf(term->left)) {
      const Truth truth = truthOf(it);
      const bool isAbsent = term->kind == Term::Kind::Or ? !truth.may[1] : settled(it).is(Kind::Nothing);
      mayFallBack |=
          isAbsent || (truth.may[0] && it.kind != Possibility::Constant && it.kind != Possibility::Setting);
      if (!isAbsent)
        all.push_back(it);
    }
    if (mayFallBack)
      add(term->right);
  } else if (term->kind == Term::Kind::Member) {
    all = membersOf(*term, value);
  } else if (term->kind == Term::Kind::PendingAlarm && scenario_ == Scenario::Woken) {
    all = {{Possibility::Due}};
  } else if (term->kind == Term::Kind::Arithmetic && term->text == "+" && term->right.constant() &&
             term->right.least() > 0.0 && !truthOf(term->left).may[0]) {
    all = {{Possibility::Present}};
  } else if (term->kind != Term::Kind::Result) {
    all = possibilitiesOfAtoms(value);
  } else if (term->step->is(Effect::Read) || term->step->is(Effect::Recall)) {
    all = {{Possibility::Remembered, {}, term->step, term->step->place}};
  } else if (scenario_ != Scenario::Rejecting || !term->step->is(Effect::Remote)) {
    all = {{Possibility::Answer, {}, term->step}};
  }
  return all.size() > mostPossibilities ? Possibilities(1) : all;
}

bool Conditions::isEmpty(const Value& collection) const {
  // A list that starts empty, and that nothing here adds to.
  if (const Atom* list = collection.constant(); list && list->kind == Kind::Object)
    if (const Object& object = *list->object; !object.longLived && !object.escaped && object.elements.term)
      return possibilitiesOf(object.elements).empty();
  const Places places = collection.origins.places();
  if (scenario_ == Scenario::Wiped)
    return !places.empty() && std::ranges::all_of(places, &Place::isStored);
  return scenario_ == Scenario::Idle &&
         !collection.origins.hasAny({Source::Remote, Source::Input, Source::Unresolved}) &&
         (places.empty()
              ? collection.origins.has(Source::Sockets)
              : std::ranges::all_of(places, [&](const Place* it) { return Cells::of(type_).isQueue(*it); }));
}

Conditions::Possibilities Conditions::membersOf(const Term& member, const Value& value) const {
  const std::string_view name = member.text;
  if ((name == "length" || name == "size") && isEmpty(member.left))
    return {Possibility::of(Kind::Number)};
  Possibilities all;
  for (const Possibility& whole : possibilitiesOf(member.left)) {
    Object* record = whole.is(Kind::Object) && !whole.atom.object->type ? whole.atom.object : nullptr;
    if (settled(whole).is(Kind::Nothing)) {
      all.push_back(Possibility::of(Kind::Nothing));
    } else if (whole.kind == Possibility::Setting) {
      all.push_back(whole);
    } else if (whole.kind == Possibility::FirstTry) {
      all.push_back(Possibility::of(Kind::Number));
    } else if (whole.kind == Possibility::Remembered) {
      const Places places = value.origins.places();
      const auto cell = std::ranges::find_if(
          places, [&](const Place* it) { return it->sharesKeyWith(*whole.cell) && it->member == name; });
      all.push_back(cell == places.end() ? Possibility() : Possibility{whole.kind, {}, whole.step, *cell});
    } else if (whole.kind == Possibility::Answer && scenario_ != Scenario::Any) {
      const bool isResponse = whole.step->has(Trait::Fetches);
      const std::vector<Atom> outcomes =
          outcomesOf(name, isResponse, isResponse && scenario_ == Scenario::Refused);
      for (const Atom& outcome : outcomes)
        all.push_back({Possibility::Constant, outcome});
      all.resize(all.size() + (outcomes.empty() ? 1 : 0));
    } else if (record && record->shape == Object::Shape::Record && !record->longLived && !record->escaped &&
               record->elements.isUnset() && !record->module->assignedProperties.contains(name)) {
      const Value* slot = record->slot(name);
      std::ranges::copy(slot ? possibilitiesOf(*slot) : Possibilities{Possibility::of(Kind::Nothing)},
                        std::back_inserter(all));
    } else {
      all.emplace_back();
    }
  }
  return all;
}

/// What the scenario says that a cell holds.
Conditions::Possibility Conditions::settled(const Possibility& possibility) const {
  if (possibility.kind != Possibility::Remembered)
    return possibility;
  if (scenario_ == Scenario::Wiped)
    return possibility.step->name == "get" ? Possibility::of(Kind::Nothing) : Possibility();
  const Cells& cells = Cells::of(type_);
  if (scenario_ == Scenario::Woken)
    return {possibility.step->is(Effect::Read) && cells.isDatedByEveryStartUp(*possibility.cell)
                ? Possibility::Present
                : Possibility::Anything};
  const Cells::AtRest state =
      scenario_ == Scenario::Idle ? cells.atRest(*possibility.cell) : Cells::AtRest::Unknown;
  // A collection in a field is there also when it is empty.
  if (state == Cells::AtRest::Absent && !possibility.step->value.has(Kind::Object))
    return Possibility::of(Kind::Nothing);
  if (const Atom* word = state == Cells::AtRest::Present ? cells.onlyWordIn(*possibility.cell) : nullptr)
    return {Possibility::Constant, *word};
  return {state == Cells::AtRest::Present ? Possibility::Present : Possibility::Anything};
}

} // namespace durable
