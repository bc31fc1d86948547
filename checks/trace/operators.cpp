#include "checks/trace/values.h"
#include "parsers/text.h"

#include <cmath>

namespace durable {
namespace {

using Kind = Atom::Kind;

std::optional<double> calculate(std::string_view operation, double a, double b) {
  if (operation == "+")
    return a + b;
  if (operation == "-")
    return a - b;
  if (operation == "*")
    return a * b;
  if (operation == "/" && b != 0)
    return a / b;
  if (operation == "**")
    return std::pow(a, b);
  return std::nullopt;
}

/// Arithmetic on one pair of alternatives, which follows times through `+`, `-` and the change to seconds.
std::optional<Atom> combine(std::string_view operation, const Atom& a, const Atom& b) {
  constexpr double millisecondsPerSecond = 1000;
  const auto make = [](Kind kind, std::optional<double> number) {
    return number ? std::optional(Atom{.kind = kind, .number = *number}) : std::nullopt;
  };
  const bool shifts = operation == "+" || operation == "-";
  if (a.kind == Kind::Number && b.kind != Kind::Number && (operation == "+" || operation == "*"))
    return combine(operation, b, a);
  if (a.kind == Kind::Time && b.kind == Kind::Time && operation == "-")
    return std::nullopt;
  if (b.kind != Kind::Number)
    return std::nullopt;
  if (a.kind == Kind::Number || (shifts && (a.kind == Kind::Time || a.kind == Kind::EpochSeconds)))
    return make(a.kind, calculate(operation, a.number, b.number));
  if (a.kind == Kind::Time && operation == "/" && b.number == millisecondsPerSecond)
    return make(Kind::EpochSeconds, a.number / millisecondsPerSecond);
  if (a.kind == Kind::EpochSeconds && operation == "*" && b.number == millisecondsPerSecond)
    return make(Kind::Time, a.number * millisecondsPerSecond);
  return std::nullopt;
}

bool isLiteral(const Atom* atom) {
  return atom && (atom->kind <= Kind::Number || atom->isExactString());
}

} // namespace

Value Values::binary(std::string_view operation, const Value& left, const Value& right) {
  if (isOneOf(operation, {"==", "===", "!=", "!==", "<", "<=", ">", ">="}))
    return compare(operation, left, right);
  if (operation == "instanceof" || operation == "in")
    return test(Value::unknown(origins_.join(left.origins, right.origins)), "", {}, false);
  if (operation == "+" && (left.has(Kind::String) || right.has(Kind::String)))
    return concatenate(std::array{left, right});
  return arithmetic(operation, left, right);
}

Value Values::compare(std::string_view operation, const Value& left, const Value& right) {
  if (operation[0] == '>')
    return compare(operation == ">" ? "<" : "<=", right, left);
  const bool negated = operation[0] == '!';
  const Atom* a = left.constant();
  const Atom* b = right.constant();
  Value result;
  if (operation[0] == '<') {
    if (!a || !b || a->kind != Kind::Number || b->kind != Kind::Number)
      return test(left, operation, right, false);
    result = boolean(operation == "<" ? a->number < b->number : a->number <= b->number);
  } else {
    // `null` and `undefined` are one atom, so only a loose comparison of two of them is certain.
    const bool bothNothing = left.has(Kind::Nothing) && right.has(Kind::Nothing);
    if (a && a->kind == Kind::Boolean && !isLiteral(b))
      return compare(operation, right, left);
    if (b && b->kind == Kind::Boolean && !left.truth() && !isLiteral(a))
      return (b->number != 0) == negated ? negate(left) : asCondition(left);
    if (!isLiteral(a) || !isLiteral(b) || (bothNothing && operation.size() == 3))
      return isLiteral(a) ? test(right, "==", left, negated) : test(left, "==", right, negated);
    result = boolean((*a == *b) != negated);
  }
  return withOrigins(result, origins_.join(left.origins, right.origins).without(dataMarks));
}

Value Values::arithmetic(std::string_view operation, const Value& left, const Value& right) {
  Value result{nullptr, 0, left.open || right.open, left.unstable || right.unstable,
               origins_.join(left.origins, right.origins).without({Source::AcknowledgingWord})};
  for (const Atom& a : left.atoms())
    for (const Atom& b : right.atoms()) {
      if (const std::optional<Atom> atom = combine(operation, a, b))
        result = join(result, of(*atom));
      else if (a.kind != Kind::Nothing && b.kind != Kind::Nothing)
        result.open = true;
    }
  if (result.count == 0 && operation == "+" && left.has(Kind::Time) != right.has(Kind::Time))
    result = join(result, numeric(Kind::Time, NAN));
  if (result.count == 0 && operation == "+" && left.has(Kind::EpochSeconds) != right.has(Kind::EpochSeconds))
    result = join(result, numeric(Kind::EpochSeconds, NAN));
  result.open |= result.count == 0;
  if (operation == "+" && (left.least() == 1.0 || right.least() == 1.0) &&
      (left.open || left.unstable || right.open))
    result.origins.sources.add(Source::Incremented);
  const bool isKept = result.origins.hasAny({Source::Stored, Source::Field}) ||
                      std::ranges::count(result.origins.outsidePlaces(), Source::Remote, &Place::source) > 0;
  if ((operation == "+" || operation == "-") && isKept)
    result.origins.sources.add(Source::Adjusted);
  if ((operation == "%" || (operation == "/" && !result.has(Kind::EpochSeconds))) &&
      result.origins.hasAny({Source::Clock, Source::Incremented}))
    result.origins.sources.add(Source::Cut);
  // A remembered delay that doubles counts tries as well.
  if (operation == "*" && left.origins.hasAny({Source::Stored, Source::Field}) && right.constant() &&
      right.least() == 2.0)
    result.origins.sources.add(Source::Incremented);
  return left.term || right.term || (left.has(Kind::Time) && operation == "/") ||
                 (operation == "-" && (right.has(Kind::Time) || (isKept && right.constant())))
             ? computed(result, {Term::Kind::Arithmetic, operation, left, right})
             : result;
}

Value Values::asCondition(const Value& value) {
  const Origins origins = value.origins.without(dataMarks);
  if (const std::optional<bool> truth = value.truth())
    return withOrigins(boolean(*truth), origins);
  return value.count == 1 && value.has(Kind::Test) && value.term ? value : test(value, "", {}, false);
}

Value Values::negate(const Value& value) {
  const Value condition = asCondition(value);
  if (const std::optional<bool> truth = condition.truth())
    return withOrigins(boolean(!*truth), condition.origins);
  return computed(condition, {.kind = Term::Kind::Not, .left = condition});
}

Value Values::concatenate(std::span<const Value> pieces) {
  constexpr size_t longest = 100'000;
  constexpr double largestExact = 1e15;
  if (const std::optional<Value> statement = concatenateSql(pieces))
    return *statement;
  std::string text;
  Origins all;
  for (const Value& piece : pieces) {
    all = origins_.join(all, piece.origins);
    const Atom* only = piece.count == 1 && !piece.open ? piece.first : nullptr;
    if (only && only->kind == Kind::String && text.size() + only->text.size() <= longest)
      text += only->text;
    else if (only && only->kind == Kind::Number && !piece.unstable &&
             only->number == std::trunc(only->number) && std::abs(only->number) < largestExact)
      text += std::to_string(static_cast<int64_t>(only->number));
    else if (!text.ends_with(wildcard))
      text += wildcard;
  }
  all.noteUse();
  Value result = withOrigins(copyOfString(text), all);
  result.unstable = std::ranges::any_of(pieces, &Value::unstable);
  return result;
}

} // namespace durable
