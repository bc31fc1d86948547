#include "checks/project/deploys/schema_upgrade.h"

#include "parsers/sql/tokens.h"
#include "parsers/text.h"

#include <iterator>

namespace durable {
namespace {

using storage::Judged;
using storage::Verdict;

bool isNumbered(const Judged& statement) {
  return statement.form == SqlCall::Form::Migration;
}

/// The same however it is laid out, quoted or guarded with `IF NOT EXISTS`.
std::string meaningOf(const Judged& statement) {
  const std::vector<sql::Token> tokens = sql::tokenize(statement.text);
  std::string words;
  for (size_t i = 0; i < tokens.size(); ++i)
    if (tokens[i].is("if"))
      i += i + 1 < tokens.size() && tokens[i + 1].is("not") ? 2 : 1;
    else
      words += tokens[i].text + " ";
  return words;
}

bool hasWord(const Judged& statement, std::string_view word) {
  return sql::mentions(sql::tokenize(statement.text), word);
}

bool takesAway(const Judged& statement) {
  return hasWord(statement, "drop") || hasWord(statement, "rename");
}

std::set<std::string> partsOf(const std::vector<storage::Table>& tables) {
  std::set<std::string> parts;
  for (const storage::Table& table : tables) {
    parts.insert(table.name);
    for (const std::string& column : table.columns)
      parts.insert(concat(table.name, ".", column));
    for (const storage::Index& index : table.indexes)
      if (!index.name.starts_with("sqlite_"))
        parts.insert(index.name);
  }
  return parts;
}

/// Without the columns and indexes of a table that is itself only in the first.
std::vector<std::string> partsOnlyIn(const std::vector<storage::Table>& these,
                                     const std::vector<storage::Table>& others) {
  const std::set<std::string> theirs = partsOf(others);
  std::vector<std::string> only;
  for (const storage::Table& table : these)
    std::ranges::set_difference(theirs.contains(table.name) ? partsOf({table}) : std::set{table.name}, theirs,
                                std::back_inserter(only));
  return only;
}

/// Whether the statement defines the column so that every new row must give it a value.
bool demands(const Judged& definition, std::string_view column) {
  const std::vector<sql::Token> tokens = sql::tokenize(definition.text);
  const auto isComma = [](const sql::Token& it) { return it.depth <= 1 && it.is(","); };
  for (auto it = tokens.begin() + 1; it < tokens.end(); ++it)
    if (it->depth == 1 && it->isName() && it->text == column && it[-1].isAny({"(", ","})) {
      const sql::Tokens rest(it, std::find_if(it, tokens.end(), isComma));
      const auto isNotNull = [](const sql::Token& a, const sql::Token& b) {
        return a.depth == 1 && a.is("not") && b.is("null");
      };
      return std::ranges::adjacent_find(rest, isNotNull) != rest.end() &&
             std::ranges::none_of(rest, [](const sql::Token& word) {
               return word.isAny({"default", "as", "primary", "conflict"});
             });
    }
  return false;
}

class Upgrader {
public:
  Upgrader(const DurableClass& before, const DurableClass& after, SchemaUpgrade& result)
      : type_(after), base_(before), head_(storage::Model::of(after)), result_(result) {}

  void run() {
    if (!head_.database() || base_.pastLimit() || head_.pastLimit())
      return;
    createOld();
    const std::vector<storage::Table> old = database_.tables();
    startNew();
    upgraded_ = database_.tables();
    result_.added = partsOnlyIn(upgraded_, old);
    result_.removed = partsOnlyIn(old, upgraded_);
    findEdits();
    for (const Judged& statement : head_.statements())
      if (!statement.changesSchema() && !isNumbered(statement) && statement.isInView())
        tryOut(statement);
    if (mayMigrateUnseen())
      result_.failures.clear();
    std::erase_if(result_.failures, [&](const SchemaUpgrade::Failure& it) {
      return !base_.table(it.table) || !base_.knowsSchemaOf(it.table) || !head_.knowsSchemaOf(it.table);
    });
  }

private:
  void createOld() {
    for (const Judged& statement : base_.statements()) {
      if (statement.changesSchema() || isNumbered(statement))
        done_.insert(meaningOf(statement));
      if (isNumbered(statement))
        lastOrder_ = std::max(lastOrder_, statement.order);
    }
    if (base_.database())
      database_ = std::move(*base_.database());
    database_.addRowToEachTable();
    // Adding a column with a `CHECK` tests each row against all of them, and the rows here are made up.
    database_.run("PRAGMA ignore_check_constraints = ON");
  }

  bool wasApplied(const Judged& statement) const {
    return statement.order > 0
               ? statement.order <= lastOrder_
               : std::ranges::count(base_.statements(), statement.migration, &Judged::migration) > 0;
  }

  /// It counts as new, but stands for one that was applied.
  bool isRegenerated(const Judged& statement) const {
    return (done_.contains(meaningOf(statement)) && std::ranges::any_of(base_.statements(), isNumbered)) ||
           std::ranges::any_of(base_.statements(), [&](const Judged& old) {
             return isNumbered(old) && old.table == statement.table &&
                    std::ranges::none_of(head_.statements(), [&](const Judged& it) {
                      return it.migration == old.migration && it.order == old.order;
                    });
           });
  }

  void startNew() {
    std::multiset<std::string> done = done_;
    for (const Judged& statement : head_.statements()) {
      if (!statement.changesSchema() || statement.hasHoles ||
          (isNumbered(statement) && wasApplied(statement)))
        continue;
      const bool isOld = !isNumbered(statement) && done.extract(meaningOf(statement));
      const bool isInLoop = std::ranges::any_of(statement.way.path, &Step::loop);
      const bool alwaysRuns =
          isNumbered(statement) || (statement.runsAtStartUp && !statement.isConditional && !isInLoop);
      // A step that the base had, behind a version or a reset, does not run again.
      if (isOld && !alwaysRuns && takesAway(statement))
        continue;
      const Verdict verdict = database_.run(statement.text);
      const bool needsNoRows = verdict.message.starts_with("Cannot add a");
      if (verdict.fails() && statement.verdict.isAccepted() && statement.isInView() && !statement.isCaught &&
          (needsNoRows ? !isOld && (statement.runsAtStartUp || isNumbered(statement))
                       : alwaysRuns && verdict.kind != Verdict::Kind::NoSuchTable))
        addFailure(statement, verdict);
      if (verdict.fails() && isNumbered(statement) && statement.verdict.isAccepted() && !ranAgain_ &&
          isRegenerated(statement))
        ranAgain_ = &statement;
    }
  }

  void findEdits() {
    using Kind = SchemaUpgrade::Edit::Kind;
    if (ranAgain_)
      result_.edits.push_back({Kind::RunsAgain, ranAgain_});
    const auto isPending = [&](const Judged& it) { return isNumbered(it) && !wasApplied(it); };
    const auto isUnknown = [](const Judged& it) { return isNumbered(it) && it.hasHoles; };
    // A new migration may bring old objects to where the edit takes new ones.
    if (std::ranges::any_of(base_.statements(), isUnknown) ||
        std::ranges::any_of(head_.statements(), isUnknown) ||
        (std::ranges::any_of(head_.statements(), isPending) &&
         partsOnlyIn(head_.tables(), upgraded_).empty()))
      return;
    std::set<std::string_view> reported;
    for (const Judged& statement : head_.statements())
      if (isNumbered(statement) && wasApplied(statement) && !done_.contains(meaningOf(statement)) &&
          !isSquashed(statement) && reported.insert(statement.migration).second)
        result_.edits.push_back(
            {std::ranges::count(base_.statements(), statement.migration, &Judged::migration) > 0
                 ? Kind::Altered
                 : Kind::OutOfOrder,
             &statement});
  }

  /// Later migrations were folded into it, and the schema is the same.
  bool isSquashed(const Judged& statement) const {
    return statement.changesSchema() && partsOf(head_.tables()) == partsOf(upgraded_) &&
           std::ranges::count_if(head_.statements(), isNumbered) <
               std::ranges::count_if(base_.statements(), isNumbered);
  }

  void tryOut(const Judged& statement) {
    if (statement.isCaught && statement.runsAtStartUp)
      return;
    const Verdict verdict = database_.prepare(statement.text).verdict;
    // A builder's table can gain a column with no migration at all.
    const auto failedBefore = [&](const Judged& it) {
      return it.verdict.fails() && it.verdict.name == verdict.name;
    };
    const bool lacksMigration =
        statement.form == SqlCall::Form::Builder && statement.verdict.kind == Verdict::Kind::NoSuchColumn &&
        head_.isCertainlyMissing(statement) && std::ranges::none_of(base_.statements(), failedBefore);
    if (verdict.fails() && verdict.kind != Verdict::Kind::NoSuchTable &&
        (statement.verdict.isAccepted() || lacksMigration))
      addFailure(statement, verdict);
    else if (verdict.isAccepted() && statement.verdict.isAccepted() && statement.verb == sql::Verb::Insert &&
             !hasWord(statement, "ignore"))
      findDemandedColumn(statement);
  }

  /// One that new objects lack, and in which old ones take no null.
  void findDemandedColumn(const Judged& insert) {
    const auto old = std::ranges::find(upgraded_, insert.table, &storage::Table::name);
    const storage::Table* fresh = head_.table(insert.table);
    if (old == upgraded_.end() || !fresh)
      return;
    for (const std::string& column : old->columns)
      for (const Judged& definition : base_.statements())
        if (!fresh->has(column) && definition.changesSchema() && definition.table == insert.table &&
            demands(definition, column))
          result_.failures.push_back(
              {&insert,
               {Verdict::Kind::Conflict, concat("NOT NULL constraint failed: ", insert.table, ".", column)},
               insert.table,
               column,
               definitionOf(insert.table, insert.table)});
  }

  const Judged* definitionOf(const std::string& table, const std::string& word) const {
    const auto found = std::ranges::find_if(head_.statements(), [&](const Judged& it) {
      return it.changesSchema() && it.table == table && !hasWord(it, "index") && hasWord(it, word);
    });
    return found == head_.statements().end() ? nullptr : &*found;
  }

  void addFailure(const Judged& statement, const Verdict& verdict) {
    SchemaUpgrade::Failure failure{&statement, verdict, statement.table};
    if (verdict.kind == Verdict::Kind::NoSuchColumn) {
      failure.column = verdict.name;
      for (const storage::Table& table : upgraded_.empty() ? database_.tables() : upgraded_)
        if (const storage::Table* fresh = head_.table(table.name);
            fresh && fresh->has(verdict.name) && !table.has(verdict.name) && hasWord(statement, table.name))
          failure.table = table.name;
    }
    if (!failure.column.empty() || !statement.changesSchema())
      failure.definition =
          definitionOf(failure.table, failure.column.empty() ? failure.table : failure.column);
    result_.failures.push_back(std::move(failure));
  }

  /// Code out of view has the storage, or start-up may wipe what is old.
  bool mayMigrateUnseen() const {
    return type_.type().opaque || type_.reachesSyntaxError() ||
           std::ranges::count(type_.steps(Effect::Escape), "storage", &Step::name) > 0 ||
           (!type_.entries().empty() && !findFirst(stepsOf(*type_.startUp().code), {{Effect::Wipe}}).empty());
  }

  const DurableClass& type_;
  /// Not the cached one, since its database is taken over.
  storage::Model base_;
  const storage::Model& head_;
  SchemaUpgrade& result_;
  storage::Database database_;
  std::vector<storage::Table> upgraded_;
  /// The base's changes of schema and numbered migrations.
  std::multiset<std::string> done_;
  double lastOrder_ = 0;
  const Judged* ranAgain_ = nullptr;
};

} // namespace

SchemaUpgrade::SchemaUpgrade(const DurableClass& before, const DurableClass& after) {
  Upgrader(before, after, *this).run();
}

} // namespace durable
