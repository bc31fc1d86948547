#include "checks/storage/model.h"

#include "checks/platform/sqlite.h"
#include "checks/trace/values.h"
#include "parsers/sql/tokens.h"
#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>

namespace durable::storage {
namespace {

bool beginsWith(const Sql& statement, std::string_view verb) {
  return llvm::StringRef(statement.text).take_front(verb.size()).equals_insensitive(verb);
}

bool names(std::string_view text, std::string_view name) {
  return containsName(llvm::StringRef(text).lower(), name);
}

/// Drizzle's `casing` option, which is given to the database and not to the table.
std::string inSnakeCase(std::string_view statement) {
  std::string text;
  for (const char c : statement)
    text += llvm::toLower(c) != c && !text.empty() && llvm::isAlnum(text.back())
                ? std::string{'_', llvm::toLower(c)}
                : std::string{c};
  return text;
}

/// A public wrapper around `exec` is traced as an entry point too, with any text.
bool isWrapperOnItsOwn(const Statement& statement) {
  return statement.way.entry->alsoCalledInside && statement.query().call->text.origins.has(Source::Input);
}

} // namespace

const Model& Model::of(const DurableClass& type) {
  return *type.cached<std::shared_ptr<const Model>>("", [&] { return std::make_shared<const Model>(type); });
}

Model::Model(const DurableClass& type) : type_(type) {
  for (Statement& statement : statementsOf(type))
    if (statement.hasHoles && isWrapperOnItsOwn(statement))
      takesCallersSql_ = true;
    else
      statements_.push_back({std::move(statement), {{Verdict::Kind::Undecided}}});
  if (statements_.size() > mostStatements)
    pastLimit_ = &statements_.back();
  for (const Judged& statement : statements_)
    if (!pastLimit_ && statement.query().call->text.count >= mostCallees)
      pastLimit_ = &statement;
  if (statements_.empty() || pastLimit_)
    return;
  database_ = std::make_unique<Database>();
  buildSchema();
  addStandIns();
  tables_ = database_->tables();
  for (Judged& statement : statements_) {
    if (!statement.changesSchema() && !statement.hasHoles)
      prepare(statement);
    if (!unknown_ && statement.hasHoles && statement.verb == sql::Verb::Unknown &&
        statement.form != SqlCall::Form::Migration)
      unknown_ = &statement;
    if (!pastLimit_ && statement.verdict.kind == Verdict::Kind::PastLimit)
      pastLimit_ = &statement;
  }
}

void Model::buildSchema() {
  std::vector<Judged*> early;
  for (auto it = statements_.begin(); it != statements_.end(); ++it) {
    if (!it->changesSchema())
      continue;
    const auto bringsItBack = [&](const Judged& later) {
      return later.changesSchema() && later.way.entry == it->way.entry && !beginsWith(later, "drop") &&
             names(later.text, it->table);
    };
    // What a `reset` drops is there at other times.
    const bool isPassing = beginsWith(*it, "drop") && !it->runsAtStartUp &&
                           it->form != SqlCall::Form::Migration &&
                           std::none_of(it + 1, statements_.end(), bringsItBack);
    if (!it->hasHoles)
      it->verdict = isPassing ? database_->prepare(it->text).verdict : database_->run(it->text);
    if (it->verdict.kind == Verdict::Kind::NoSuchTable || it->verdict.kind == Verdict::Kind::NoSuchColumn)
      early.push_back(&*it);
  }
  // Entry points run in any order.
  for (Judged* statement : early)
    if (!beginsWith(*statement, "drop") && !names(statement->text, "rename") &&
        !names(statement->text, "drop"))
      statement->verdict = database_->run(statement->text);
  for (const Judged& statement : statements_)
    if (statement.changesSchema() && !beginsWith(statement, "drop") &&
        (statement.verdict.kind >= Verdict::Kind::Undecided ||
         statement.verdict.kind == Verdict::Kind::Refused || statement.isGuess))
      doubtful_.insert(statement.table);
}

/// A builder's tables create nothing, but say what the migrations that are out of view were made from.
void Model::addStandIns() {
  const auto isLost = [](const Judged& it) { return it.form == SqlCall::Form::Migration && it.hasHoles; };
  if (std::ranges::none_of(statements_, isLost))
    return;
  doubtful_.insert("");
  std::set<std::string_view> scripts;
  for (const Judged& statement : statements_)
    if (const Value* script = statement.query().call->table.option(definitionOfTable);
        script && scripts.insert(script->string()).second)
      database_->run(script->string());
}

void Model::prepare(Judged& statement) {
  Prepared& prepared = statement;
  prepared = database_->prepare(statement.text);
  if (statement.form != SqlCall::Form::Builder || prepared.verdict.kind != Verdict::Kind::NoSuchColumn)
    return;
  std::string respelled = inSnakeCase(statement.text);
  if (Prepared other = database_->prepare(respelled); other.verdict.name != prepared.verdict.name) {
    statement.text = std::move(respelled);
    prepared = std::move(other);
  }
}

const Table* Model::table(std::string_view name) const {
  const auto found = std::ranges::lower_bound(tables_, name, std::less(), &Table::name);
  return found != tables_.end() && found->name == name ? &*found : nullptr;
}

const std::vector<std::string_view>& Model::unseenChanges() const {
  if (unseenChanges_)
    return *unseenChanges_;
  std::string seen;
  for (const Judged& statement : statements_)
    if (statement.changesSchema())
      seen += statement.query().text;
  unseenChanges_.emplace();
  for (const ir::Module* module : type_.modules())
    ir::walk(module->body, [&](const ir::Node& node) {
      if (node.kind != ir::Kind::String || !sql::looksLikeStatement(node.text))
        return;
      for (const sql::Statement& statement : sql::parse(node.text))
        if (statement.verb == sql::Verb::Schema && !contains(seen, statement.text))
          unseenChanges_->push_back(statement.text);
    });
  return *unseenChanges_;
}

bool Model::knowsSchemaOf(std::string_view table) const {
  if (pastLimit_ || doubtful_.contains("") || doubtful_.contains(table) ||
      (unknown_ && !unknown_->query().call->text.origins.has(Source::Input)))
    return false;
  type_.effort().spend(table.empty() ? 0 : Effort::perVisit * unseenChanges().size());
  return table.empty() ||
         std::ranges::none_of(unseenChanges(), [&](std::string_view change) { return names(change, table); });
}

bool Model::seesAllSql() const {
  return !unknown_ && !type_.isPartlyOutOfView() && type_.gaps().empty() && knowsSchemaOf("");
}

std::set<std::string> Model::tablesIn(const Judged& statement) const {
  std::set<std::string> involved;
  for (const sql::Token& token : sql::tokenize(statement.text))
    if (table(token.text))
      involved.insert(token.text);
  return involved;
}

bool Model::isSchemaCertainFor(const Judged& statement) const {
  const auto hasOneDefinition = [&](const std::string& name) {
    type_.effort().spend(statements_.size());
    return knowsSchemaOf(name) && std::ranges::count_if(statements_, [&](const Judged& it) {
                                    return it.changesSchema() && it.table == name &&
                                           (!names(it.text, "index") || !it.verdict.isAccepted());
                                  }) == 1;
  };
  return seesAllSql() && std::ranges::all_of(tablesIn(statement), hasOneDefinition);
}

bool Model::isCertainlyMissing(const Judged& statement) const {
  const std::string& name = statement.verdict.name;
  if (!seesAllSql())
    return false;
  type_.effort().spend(Effort::perVisit * statements_.size());
  const auto isOtherChange = [&](const Judged& it) { return it.changesSchema() && &it != &statement; };
  if (statement.verdict.kind == Verdict::Kind::NoSuchTable) {
    const auto mayCreate = [&](const Judged& it) {
      return isOtherChange(it) &&
             (it.table == name ? !names(it.text, "index") : names(it.text, "rename") && names(it.text, name));
    };
    // A class that creates no table at all has its schema from somewhere else, such as a subclass.
    return !sqlite::mayBeLibraryTable(name) && !takesCallersSql_ && doubtful_.empty() &&
           knowsSchemaOf(name) && !tables_.empty() && std::ranges::none_of(statements_, mayCreate);
  }
  const std::set<std::string> involved = tablesIn(statement);
  if (!std::ranges::all_of(involved, [&](const std::string& it) {
        return knowsSchemaOf(it) && !sqlite::mayBeLibraryTable(it);
      }))
    return false;
  // The last change that names the column decides. A migration may use a column before it removes it.
  for (size_t i = statements_.size(); i-- > 0;) {
    const Judged& change = statements_[i];
    if (!isOtherChange(change) || !names(change.text, name) || names(change.text, "index") ||
        (table(change.table) && !involved.contains(change.table) && !statement.runsAtStartUp))
      continue;
    return change.verdict.isAccepted() && beginsWith(change, "alter") &&
           (names(change.text, "rename") || names(change.text, "drop")) && change.runsAtStartUp &&
           !statement.runsAtStartUp && statement.form != SqlCall::Form::Migration;
  }
  return true;
}

} // namespace durable::storage
