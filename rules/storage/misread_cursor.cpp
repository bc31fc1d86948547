#include "checks/fixes/sql.h"
#include "checks/report/rule.h"
#include "checks/storage/cursors.h"
#include "checks/storage/heat.h"
#include "checks/storage/model.h"
#include "checks/storage/surroundings.h"
#include "parsers/sql/selects.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

bool hasReturning(sql::Tokens tokens) {
  return std::ranges::any_of(tokens, [](const sql::Token& it) { return it.is("returning"); });
}

bool canGiveNoRow(const storage::Judged& statement, sql::Tokens tokens) {
  if (statement.verb == sql::Verb::Insert)
    return hasReturning(tokens) && (sql::mentions(tokens, "ignore") || sql::mentions(tokens, "nothing"));
  const std::vector<sql::Select> selects = sql::selectsIn(tokens);
  const auto outermost = std::ranges::find(selects, sql::Select::Position::Outermost, &sql::Select::position);
  if (outermost == selects.end() || outermost->isCompound)
    return false;
  return statement.verb != sql::Verb::Select || (!outermost->from.empty() && !outermost->isAggregate());
}

bool isInsertInto(const Step& write, std::string_view table) {
  return write.place->key == table && write.query && sql::mentions(sql::tokenize(write.query->text), "into");
}

/// The same run has just made sure of the row, or it is seeded under a fixed key.
bool isRowSeenTo(const storage::Model& model, const storage::Judged& query) {
  const Search inserts{{Effect::Write},
                       [&](const Step& it) { return isInsertInto(it, query.table); },
                       [](const Step& it) {
                         return it.startsNow() && !it.findGuard([](const Guard& guard) {
                           return guard.form == Guard::Form::Enclosing;
                         });
                       }};
  const auto seeds = [&](const storage::Judged& it) {
    return it.verb == sql::Verb::Insert && it.table == query.table && it.runsAtStartUp;
  };
  const auto deletes = [&](const storage::Judged& it) {
    return it.verb == sql::Verb::Delete && it.table == query.table;
  };
  // A row that is put there if it is missing stays there, unless something deletes it.
  const bool isFixed = std::ranges::all_of(query.query().call->bindings, &Value::constant);
  const auto seedsEach = [](const Step* it) {
    return it->loop && !it->loop->subject.origins.has(Source::Input);
  };
  const auto seedsFirst = [&](const Occurrence& way) {
    return std::ranges::any_of(findAll(stepsBefore(way.path), {{Effect::Write}, inserts.accept}),
                               [&](const Path& it) { return isFixed || std::ranges::any_of(it, seedsEach); });
  };
  const auto insertsFirst = [&](const Occurrence& way) { return reaches(stepsBefore(way.path), inserts); };
  const std::vector<Occurrence> ways = storage::waysTo(model.type(), query.step());
  return std::ranges::all_of(ways, insertsFirst) ||
         (isFixed && std::ranges::any_of(model.statements(), seeds)) ||
         (std::ranges::none_of(model.statements(), deletes) && std::ranges::all_of(ways, seedsFirst));
}

/// Whether the throw does more than to turn one failed request into another: no `catch` or library gets it,
/// it stops a wake, or the run was about to add the row.
bool stopsWork(const DurableClass& type, const storage::Judged& query) {
  const Search adds{{Effect::Write}, [&](const Step& it) { return isInsertInto(it, query.table); }};
  return std::ranges::any_of(query.steps, [&](const Step* step) {
    return std::ranges::any_of(storage::waysTo(type, *step), [&](const Occurrence& way) {
      const bool isLeftToLibrary = way.entry->role == Role::Handler && !way.entry->isAskedFor();
      return !way.entry->servesCaller() || (!isLeftToLibrary && !storage::catcherOn(way.path)) ||
             reaches(stepsAfter(way.path), adds);
    });
  });
}

void checkMisreadCursor(const DurableClass& type, Context& context) {
  const storage::Model& model = storage::Model::of(type);
  for (const storage::Judged& statement : model.statements()) {
    if (statement.form != SqlCall::Form::Exec || statement.hasHoles || statement.changesSchema() ||
        statement.verdict.fails())
      continue;
    const std::vector<sql::Token> tokens = sql::tokenize(statement.text);
    const Occurrence& way = statement.way;
    const storage::CursorUse use = storage::useOfCursor(way.path);
    if (use.kind == storage::CursorUse::Kind::One && use.fallback && !use.isCaught &&
        canGiveNoRow(statement, tokens))
      context.report({
          .at = use.at,
          .message = "`one()` throws when the query gives no row, so the code for that case never runs",
          .label = "throws if there is no row",
          .help = "take `toArray()[0]`, which is `undefined` if there is none",
          .evidence = Story()
                          .reaching(way)
                          .at(use.at, "asks for exactly one row")
                          .at(use.fallback, "expects that there may be none"),
          .severity = use.isOnlyOptional || isRowSeenTo(model, statement) || !stopsWork(type, statement)
                          ? Severity::Note
                          : Severity::Warning,
          .fixes = fixes::takeFirstRow(use.at),
      });
    if (use.kind == storage::CursorUse::Kind::Dropped && hasReturning(tokens))
      context.report({
          .at = statement.at,
          .message = "the rows of this `RETURNING` are never read, which keeps the write from being "
                     "committed, so the call fails and the write is lost",
          .label = "its rows are left unread",
          .help = "read them with `toArray()`, or remove the `RETURNING`",
          .evidence = Story().reaching(way).at(use.at, "drops the cursor"),
      });
  }
}

} // namespace

Rule misreadCursor() {
  return {.name = "misread-cursor",
          .summary = "A cursor is read in a way that throws or loses the write.",
          .checkClass = checkMisreadCursor};
}

} // namespace durable::rules
