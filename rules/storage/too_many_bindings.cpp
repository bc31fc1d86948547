#include "checks/platform/sqlite.h"
#include "checks/report/rule.h"
#include "checks/storage/heat.h"
#include "checks/storage/model.h"
#include "parsers/sql/selects.h"
#include "parsers/text.h"

#include <llvm/ADT/StringRef.h>

namespace durable::rules {
namespace {

/// The most rows that the reads before the statement can have given to a list. NaN if that is not known.
double rowsBehind(const storage::Model& model, const Occurrence& way, Origins list) {
  const std::vector<Path> reads =
      findAll(stepsBefore(way.path), {{Effect::Read, Effect::Write, Effect::Delete}, [&](const Step& it) {
                                        return (it.is(Effect::Read) || it.query) && !it.place->key.empty() &&
                                               list.mentions(*it.place);
                                      }});
  // Which of the reads it came from is not known, so the smallest decides.
  std::optional<double> most;
  for (const Path& read : reads) {
    const Step& step = *read.back();
    if (!step.is(Effect::Read))
      continue;
    const std::vector<sql::Token> tokens = sql::tokenize(step.query ? step.query->text : "");
    const std::vector<sql::Select> selects = sql::selectsIn(tokens);
    Value limit = step.argument(0).option("limit") ? *step.argument(0).option("limit") : Value();
    double rows = INFINITY;
    if (!selects.empty() && selects[0].isAggregate())
      continue;
    if (!selects.empty() && !selects[0].limit.empty()) {
      const sql::Token& count = selects[0].limit[0];
      const auto bindings = step.query->call->bindings;
      if (llvm::StringRef(count.text).getAsDouble(rows))
        limit = count.parameter >= 0 && std::cmp_less(count.parameter, bindings.size())
                    ? bindings[count.parameter]
                    : Value::unknown();
    }
    if (!limit.isUnset())
      rows = limit.greatest().value_or(NAN);
    if (std::isnan(rows) ||
        (step.query ? !model.table(step.place->key) || contains(step.query->text, std::string(1, wildcard))
                    : step.name != "list"))
      return NAN;
    most = std::min(most.value_or(rows), rows);
  }
  return most.value_or(NAN);
}

bool capsLength(const Guard& guard) {
  return guard.anyTest([](const Comparison& test, bool) {
    const auto isCount = [](const Value& it) { return it.origins.has(Source::Counted); };
    const Value& other = isCount(test.left) ? test.right : test.left;
    return test.comparesSize() && (isCount(test.left) || isCount(test.right)) &&
           !(other.constant() && other.greatest() <= 1.0);
  });
}

/// The least count at which some caller runs the statement. NaN if none is known.
double countAwaitedBy(const DurableClass& type, const Step& statement) {
  double least = NAN;
  storage::findGuardAbove(type, statement, [&](const Comparison& test, bool holds) {
    const Value& size = holds ? test.right : test.left;
    const Value& count = holds ? test.left : test.right;
    if (test.comparesSize() && size.origins.has(Source::Counted) && size.origins.has(Source::Field) &&
        count.least() > 1.0)
      least = std::fmin(least, *count.least());
    return false;
  });
  return least;
}

/// The most that events push onto a field before the run that uses the list empties it. NaN if the list is no
/// such buffer, or is emptied at a count that is not known.
double itemsBuffered(const DurableClass& type, const Occurrence& use, Origins list) {
  std::vector<const Step*> pushes;
  for (const Step* push : type.steps(Effect::Assign))
    if (push->has(Trait::Lengthens) && push->keepsInField() && list.mentions(*push->place) &&
        reaches(stepsAround(use.path),
                {{Effect::Assign}, [&](const Step& it) {
                   return it.place == push->place && it.traits.hasAny({Trait::Empties, Trait::EveryRow});
                 }}))
      pushes.push_back(push);
  const Search uses{{use.step().effect}, [&](const Step& it) {
                      return it.at == use.step().at && it.query && it.query->text == use.step().query->text;
                    }};
  bool waitsForLater = true;
  for (const Step* push : pushes)
    for (const Occurrence& way : storage::waysTo(type, *push)) {
      if (findGuard(way.path, capsLength))
        return NAN;
      waitsForLater &= way.entry->role == Role::StartUp || !reaches(stepsAround(way.path), uses);
    }
  return pushes.empty() ? NAN : std::fmin(countAwaitedBy(type, use.step()), waitsForLater ? INFINITY : NAN);
}

/// The most elements that the list can have when the statement runs.
double mostElements(const storage::Model& model, const Occurrence& way, const Extent& extent) {
  if (!std::isinf(extent.most))
    return extent.most;
  if (extent.from.has(Source::Field) && !extent.from.has(Source::Cut))
    return itemsBuffered(model.type(), way, extent.from);
  if (extent.from.hasAny({Source::Cut, Source::Unresolved, Source::Config}) ||
      findGuard(way.path, capsLength))
    return NAN;
  if (extent.from.has(Source::Stored))
    return rowsBehind(model, way, extent.from);
  return extent.from.hasAny({Source::Input, Source::Remote}) ? INFINITY : NAN;
}

/// What the list before this `andSoOn` is for.
enum class ListUse : uint8_t { Columns, Kinds, Rows };

ListUse useOfList(const storage::Model& model, sql::Tokens tokens, size_t end) {
  if (tokens[end - 1].is(")"))
    return ListUse::Rows;
  size_t opening = end;
  while (opening > 0 && tokens[opening].depth >= tokens[end].depth)
    --opening;
  if (opening > 0 && tokens[opening - 1].is("values"))
    return ListUse::Columns;
  // What is to be kept is mostly few.
  if (opening < 3 || !tokens[opening - 1].is("in") || tokens[opening - 2].is("not"))
    return ListUse::Kinds;
  // A key has as many values as there are rows. Another column may have only a few, as a status does.
  const std::string& column = tokens[opening - 2].text;
  const auto isKeyOf = [&](const storage::Table& table) {
    return sql::mentions(tokens, table.name) &&
           (table.rowid == column || column == "rowid" || table.references.contains(column) ||
            std::ranges::any_of(table.indexes, [&](const storage::Index& it) {
              return it.isUnique && it.columns == std::vector{column};
            }));
  };
  return std::ranges::any_of(model.tables(), isKeyOf) ? ListUse::Rows : ListUse::Kinds;
}

void checkList(const DurableClass& type, const storage::Judged& statement, const Step& step,
               Context& context) {
  const storage::Model& model = storage::Model::of(type);
  const std::vector<sql::Token> tokens = sql::tokenize(step.query->text);
  std::span<const PlaceholderList> lists = step.query->script->assembly->lists;
  const auto placeholders =
      static_cast<double>(std::ranges::count(tokens, sql::Token::Kind::Parameter, &sql::Token::kind));
  for (size_t i = 1; i < tokens.size() && !lists.empty(); ++i) {
    if (tokens[i].kind != sql::Token::Kind::AndSoOn)
      continue;
    const PlaceholderList& list = lists.front();
    lists = lists.subspan(1);
    const ListUse use = useOfList(model, tokens, i);
    const auto each = static_cast<double>(list.placeholdersEach);
    const double others = tokens[i - 1].is(")") ? 0 : placeholders - each;
    const double room = std::floor((sqlite::mostBindings - others) / each);
    for (const Occurrence& way :
         use == ListUse::Columns ? std::vector<Occurrence>() : storage::waysTo(type, step)) {
      // A public helper's list is the one that its callers in view give it.
      const double most =
          way.entry->alsoCalledInside && list.extent.from.has(Source::Input) && std::isinf(list.extent.most)
              ? NAN
              : mostElements(model, way, list.extent);
      if (!(most > room))
        continue;
      context.report({
          .at = statement.at,
          .message =
              concat("this statement has ", counted(list.placeholdersEach, "placeholder", "placeholders"),
                     " for each element of a list ",
                     std::isinf(most) ? "with no known limit" : concat("of up to ", formatAmount(most)),
                     ", so it throws from ", formatAmount(room + 1),
                     " elements on: the runtime takes at most 100 bindings"),
          .label = "too many SQL variables",
          .help = concat("run it on pieces of at most ", formatAmount(room),
                         " elements, or bind the list as one JSON text and read it with `json_each(?)`"),
          .evidence = Story().reaching(way).at(step, "runs the statement"),
          .severity = use == ListUse::Rows || !std::isinf(most) ? Severity::Warning : Severity::Note,
      });
      return;
    }
  }
}

void checkTooManyBindings(const DurableClass& type, Context& context) {
  for (const storage::Judged& statement : storage::Model::of(type).statements())
    for (const Step* step : statement.steps)
      if (const Atom* script = step->query->script;
          script && script->assembly && !script->assembly->lists.empty())
        checkList(type, statement, *step, context);
}

} // namespace

Rule tooManyBindings() {
  return {.name = "too-many-bindings",
          .summary =
              "A statement has a placeholder for each element of a list that can pass the limit of 100.",
          .checkClass = checkTooManyBindings};
}

} // namespace durable::rules
