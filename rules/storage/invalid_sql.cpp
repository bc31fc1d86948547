#include "checks/report/rule.h"
#include "checks/storage/heat.h"
#include "checks/storage/model.h"
#include "checks/storage/surroundings.h"
#include "parsers/sql/tokens.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

using storage::Judged;
using Said = storage::Verdict::Kind;

struct SqlFault {
  /// A clause that follows "this statement throws: ".
  std::string cause;
  std::string help;
  /// Faults of one file with the same key have one cure.
  std::string cure;
};

/// Whether the code tries the statement to see if it works.
bool isProbe(const DurableClass& type, const Judged& statement) {
  const std::vector<sql::Token> tokens = sql::tokenize(statement.text);
  const bool setsUp = statement.changesSchema() || (!tokens.empty() && tokens[0].isAny({"pragma", "vacuum"}));
  const bool lacksName =
      statement.verdict.kind == Said::NoSuchTable || statement.verdict.kind == Said::NoSuchColumn;
  const auto asksAboutSchema = [](const Guard& guard) {
    return guard.isCatch() || std::ranges::any_of(guard.condition.origins.places(), [](const Place* it) {
             return it->isStored() && it->key.empty();
           });
  };
  if (lacksName && statement.changesSchema() && statement.isConditional)
    return true;
  for (const Occurrence& way : storage::waysTo(type, statement.step())) {
    if (lacksName && (findGuard(way.path, asksAboutSchema) || storage::runsOnce(way)))
      return true;
    const ir::Node* attempt = storage::catcherOn(way.path);
    if (!attempt)
      continue;
    // A `catch` around a whole handler only turns the failure into an error response.
    const bool isTight = (*attempt)[0].operands.size() <= 2;
    if (setsUp ||
        (lacksName &&
         (isTight || way.entry->role == Role::StartUp || statement.verdict.kind == Said::NoSuchTable)) ||
        (isTight && statement.verdict.message.starts_with("the runtime")))
      return true;
  }
  return false;
}

std::optional<SqlFault> refusalBySqlite(const storage::Model& model, const Judged& statement) {
  const storage::Verdict& verdict = statement.verdict;
  if (verdict.kind == Said::Refused) {
    // A tag of the project's own may put in more than a placeholder, and a builder's text is only ours.
    if ((statement.form == SqlCall::Form::OwnTag && contains(statement.text, "?")) ||
        !statement.query().call->clauses.empty())
      return std::nullopt;
    return SqlFault{verdict.message, verdict.remedy.empty() ? "correct the statement" : verdict.remedy,
                    verdict.remedy};
  }
  if (verdict.kind == Said::Conflict && !statement.changesSchema() && model.isSchemaCertainFor(statement))
    return SqlFault{verdict.message, "make the statement and the table's definition agree"};
  if ((verdict.kind != Said::NoSuchTable && verdict.kind != Said::NoSuchColumn) ||
      !model.isCertainlyMissing(statement))
    return std::nullopt;
  // Drizzle's double quotes make a string of a column that is missing.
  if (statement.form == SqlCall::Form::Builder && statement.verb == sql::Verb::Select &&
      verdict.kind == Said::NoSuchColumn &&
      !containsName(statement.text.substr(statement.text.find(" from ") + 1), verdict.name))
    return std::nullopt;
  std::vector<std::string_view> known;
  const std::vector<sql::Token> tokens = sql::tokenize(statement.text);
  for (const storage::Table& table : model.tables())
    if (verdict.kind == Said::NoSuchTable)
      known.emplace_back(table.name);
    else if (sql::mentions(tokens, table.name))
      known.insert(known.end(), table.columns.begin(), table.columns.end());
  return SqlFault{concat(verdict.message, suggestion(verdict.name, known)),
                  verdict.kind == Said::NoSuchTable
                      ? "correct the name, or create the table at start-up"
                      : "correct the name, or add the column with `ALTER TABLE`",
                  verdict.kind == Said::NoSuchTable ? verdict.name : ""};
}

/// What `exec` itself refuses: the bindings, and what comes after the last statement.
std::optional<SqlFault> refusalByExec(const Step& step) {
  const auto& [call, script, text] = *step.query;
  if (call->form != SqlCall::Form::Exec && call->form != SqlCall::Form::Tag)
    return std::nullopt;
  const std::vector<sql::Token> tokens = sql::tokenize(text);
  int wanted = 0;
  for (const sql::Token& token : tokens)
    wanted = std::max(wanted, token.parameter + 1);
  const std::string_view rest =
      text.empty() ? script->text : script->text.substr(text.data() + text.size() - script->text.data());
  if (contains(rest, std::string(1, wildcard)))
    return std::nullopt;
  if (!sql::statementsIn(rest).empty())
    return wanted == 0 ? std::nullopt
                       : std::optional(SqlFault{"only the last of several statements may have placeholders",
                                                "give each statement its own call"});
  const std::vector<sql::Token> ends = sql::tokenize(rest);
  if (text.empty() || (!ends.empty() && !trim(rest.substr(ends[0].end)).empty()))
    return SqlFault{text.empty() ? "it is empty"
                                 : "the runtime takes what follows the last `;` for an empty statement",
                    "remove the comment or the extra `;` at the end"};
  const size_t given = call->bindings.size();
  // A wrapper may choose between two calls by whether it has bindings.
  const auto isAlternative = [&](const Step* it) {
    return it->query && it->at != step.at && it->query->text.data() == step.query->text.data();
  };
  if (step.guards && std::ranges::any_of(step.owner->steps, isAlternative))
    return std::nullopt;
  // What `apply` passes is not counted.
  if (std::ranges::any_of(call->bindings,
                          [&](const Value& it) { return it.first == step.query->call->text.first; }))
    return std::nullopt;
  // A hole inside a string may hide placeholders.
  if (std::ranges::any_of(call->bindings, isSpread) || call->text.count > 1 ||
      contains(script->text, std::string(1, wildcard)) != contains(text, sql::andSoOn))
    return std::nullopt;
  if (!contains(text, sql::andSoOn))
    return std::cmp_equal(given, wanted)
               ? std::nullopt
               : std::optional(SqlFault{concat("it has ", counted(wanted, "placeholder", "placeholders"),
                                               " and is given ", counted(given, "binding", "bindings")),
                                        given == 1 && call->bindings[0].has(Atom::Kind::Object)
                                            ? "an array is one binding: spread it, as in `...values`"
                                            : "give one binding for each placeholder"});
  if (script->assembly && std::ranges::any_of(script->assembly->lists, [](const PlaceholderList& it) {
        return !(it.extent.most <= 1);
      }))
    return SqlFault{
        "it has a placeholder for each element of a list, but the number of its bindings is fixed",
        "an array is one binding: spread it, as in `...ids`"};
  return std::nullopt;
}

void checkInvalidSql(const DurableClass& type, Context& context) {
  const storage::Model& model = storage::Model::of(type);
  std::set<std::pair<const SourceFile*, std::string>> cures;
  for (const Judged& statement : model.pastLimit() ? std::span<const Judged>() : model.statements()) {
    if (!statement.isInView())
      continue;
    std::optional<SqlFault> fault = refusalBySqlite(model, statement);
    for (const Step* step : statement.steps)
      fault = fault || step->query->call->form == SqlCall::Form::Migration ? fault : refusalByExec(*step);
    if (!fault || isProbe(type, statement) ||
        (!fault->cure.empty() && !cures.emplace(statement.at.file, fault->cure).second))
      continue;
    context.report({
        .at = statement.at,
        .message = concat(statement.migration.empty()
                              ? "this statement"
                              : concat("a statement of the migration ", ticked(statement.migration)),
                          " throws when it runs: ", fault->cause),
        .label = "the runtime refuses this",
        .help = fault->help,
        .evidence = Story().reaching(statement.way).at(statement.step(), "runs the statement"),
        .severity = Severity::Error,
    });
  }
}

} // namespace

Rule invalidSql() {
  return {.name = "invalid-sql",
          .summary = "SQLite or the runtime refuses a statement.",
          .severity = Severity::Error,
          .checkClass = checkInvalidSql};
}

} // namespace durable::rules
