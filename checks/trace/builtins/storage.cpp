#include "checks/platform/prices.h"
#include "checks/platform/vocabulary.h"
#include "checks/trace/builtins/builtins.h"
#include "parsers/sql/statements.h"
#include "parsers/text.h"

#include <llvm/ADT/StringRef.h>
#include <utility>

namespace durable::models {
namespace {

using Kind = Atom::Kind;

constexpr Sources freshSources{Source::Random, Source::Clock};

/// The promise of the object's own storage, which is not expected to reject.
Value settled(Tracer& tracer, const Value& value) {
  return tracer.values().join(value, tracer.values().ofStep(Kind::Pending, nullptr));
}

/// The keys that a value names: a string, or a list of them. An empty key is one that is not known.
std::vector<std::string_view> keysIn(const Value& value) {
  std::vector<std::string_view> keys;
  forEachAtomWithin(value, [&](const Atom& atom) {
    if (atom.kind == Kind::String)
      keys.push_back(atom.text);
  });
  if (!keys.empty())
    return keys;
  // A key that `list` gave has the prefix that was listed.
  Origins origins = value.origins;
  if (const Atom* list = value.find(Kind::Object))
    origins = list->object->contents;
  for (const Place* place : origins.has(Source::Remembered) ? origins.places() : Places())
    if (place->isStored() && place->isKnown() && place->member.empty() && place->key.ends_with(wildcard))
      keys.push_back(place->key);
  if (keys.size() != 1)
    keys = {""};
  return keys;
}

Step& addAccess(Tracer& tracer, Effect effect, std::string_view key, Location at) {
  Step& step = tracer.flow().add(effect, at);
  step.place = &tracer.values().origins().stored(key);
  return step;
}

Value read(Tracer& tracer, const std::vector<std::string_view>& keys, Location at) {
  Value result;
  for (const std::string_view key : keys) {
    const Step& step = addAccess(tracer, Effect::Read, key, at);
    const Value value = storedValue(tracer, key);
    result = tracer.values().join(result, keys.size() == 1 ? tracer.values().resultOf(step, value) : value);
  }
  return result;
}

void put(Tracer& tracer, const CallSite& site) {
  const Value first = site.argument(0);
  const auto write = [&](std::string_view key, Origins keyOrigins, const Value& value) {
    Step& step = addWrite(tracer, key, value, site.at);
    const bool isPattern = key.empty() || key.find(wildcard) != std::string_view::npos;
    if (isPattern && (keyOrigins.hasAny(freshSources) ||
                      (keyOrigins.has(Source::Incremented) && keyOrigins.has(Source::Stored))))
      step.traits.add(Trait::Appends);
  };
  const Atom* entries = first.find(Kind::Object);
  if (!entries || entries->object->shape != Object::Shape::Record) {
    const std::vector<std::string_view> keys = keysIn(first);
    tracer.flow().either(keys.size(), [&](size_t i) {
      write(keys[i], site.arguments.size() > 1 ? first.origins : Origins(),
            site.argument(site.arguments.size() > 1 ? 1 : 0));
    });
    return;
  }
  for (const Slot& slot : entries->object->slots)
    write(slot.name, entries->object->contents, slot.value);
  if (!entries->object->elements.isUnset() || entries->object->slots.empty())
    write("", {}, entries->object->elements);
}

/// `INSERT … VALUES` with no list of columns fills them in the table's order.
void nameColumns(sql::Statement& statement, std::span<const sql::Column> columns) {
  for (size_t i = 0; i < std::min(statement.assignments.size(), columns.size()); ++i)
    if (statement.assignments[i].column.empty())
      statement.assignments[i].column = columns[i].name;
}

bool addsRow(const sql::Statement& statement, std::span<const Value> parameters,
             std::span<const sql::Column> columns) {
  const auto isFixedKey = [&](const sql::Assignment& it) {
    const auto column = std::ranges::find(columns, it.column, &sql::Column::name);
    const Atom* bound = it.parameter >= 0 && std::cmp_less(it.parameter, parameters.size())
                            ? parameters[it.parameter].constant()
                            : nullptr;
    return column != columns.end() && column->isUnique && (it.isString || (bound && bound->isExactString()));
  };
  if (statement.verb != sql::Verb::Insert || statement.copiesRows ||
      (statement.handlesConflict && std::ranges::any_of(statement.assignments, isFixedKey)))
    return false;
  // Conflict handling protects nothing if the key, taken to be the first column, is new each time.
  const int key = statement.assignments.empty() ? -1 : statement.assignments[0].parameter;
  return !statement.handlesConflict ||
         (key >= 0 && !parameters.empty() &&
          parameters[std::min<size_t>(key, parameters.size() - 1)].origins.has(Source::Random));
}

} // namespace

Value storedValue(Tracer& tracer, std::string_view key) {
  OriginTable& origins = tracer.values().origins();
  return Value::unknown(origins.of(origins.stored(key)));
}

Step& addWrite(Tracer& tracer, std::string_view key, const Value& value, Location at) {
  Step& step = addAccess(tracer, Effect::Write, key, at);
  step.value = value;
  step.value.origins = tracer.values().deepOrigins(value);
  if (step.value.origins.has(Source::Extended) && step.value.origins.mentions(*step.place))
    step.traits.add(Trait::Appends);
  return step;
}

void noteAppend(Tracer& tracer, const CallSite& site) {
  const Value record = site.argument(0);
  if (record.has(Kind::Object) && tracer.values().deepOrigins(record).has(Source::WakeWord) &&
      vocabulary::namesAppend(site.name))
    addWrite(tracer, "", record, site.at).traits.add(Trait::Appends);
}

Value callStorage(Tracer& tracer, const Atom& callee, const CallSite& site) {
  const std::string_view method = callee.member;
  Flow& flow = tracer.flow();
  const size_t firstStep = flow.activation().steps.size();
  Value result = Values::nothing();
  if (method == "get") {
    result = read(tracer, keysIn(site.argument(0)), site.at);
  } else if (method == "list") {
    const Value* prefix = site.argument(0).option("prefix");
    result =
        read(tracer, {tracer.arena().keep(concat(prefix ? prefix->string() : "", std::string(1, wildcard)))},
             site.at);
    if (site.argument(0).option("limit"))
      flow.activation().steps.back()->traits.add(Trait::Limited);
  } else if (method == "put") {
    put(tracer, site);
  } else if (method == "delete") {
    for (const std::string_view key : keysIn(site.argument(0)))
      addAccess(tracer, Effect::Delete, key, site.at);
    result = Value::unknown();
  } else if (method == "deleteAll") {
    addAccess(tracer, Effect::Wipe, "", site.at).name = method;
  } else if (method == "setAlarm") {
    flow.add(callee.number == 0 ? Effect::Arm : Effect::RelayedArm, site.at).value = site.argument(0);
  } else if (method == "deleteAlarm") {
    flow.add(Effect::Disarm, site.at);
  } else if (method == "getAlarm") {
    result = tracer.values().computed(Value::unknown(Source::PendingAlarm), {Term::Kind::PendingAlarm});
  } else if (method == "transaction" || method == "transactionSync") {
    if (method == "transactionSync")
      addAccess(tracer, Effect::Read, "sqlite_schema", site.at).traits.add(Trait::UsesSql);
    return tracer.callBack(site.argument(0), {tracer.values().of(Kind::Storage)}, site.at);
  } else {
    result = Value::unknown();
  }
  for (Step* step : std::span(flow.activation().steps).subspan(firstStep))
    if (step->place) {
      step->name = method;
      step->arguments = site.arguments;
    }
  const bool isSynchronousKv = callee.flag;
  for (size_t i = firstStep; isSynchronousKv && i < flow.activation().steps.size(); ++i)
    flow.activation().steps[i]->traits.add(Trait::UsesSql);
  return isSynchronousKv ? result : settled(tracer, result);
}

void runMigration(Tracer& tracer, const Value& script, std::string_view name, double order, Location at) {
  Step& step = addAccess(tracer, Effect::Read, "sqlite_schema", at);
  step.traits = {Trait::UsesSql, Trait::OnRows, Trait::OnlyOnce};
  const SqlCall* call = tracer.arena().make<SqlCall>(
      SqlCall{.form = SqlCall::Form::Migration, .text = script, .migration = name, .order = order});
  step.query = tracer.arena().make<Query>(call, script.find(Kind::String), script.string());
}

void noteUnseenSql(Tracer& tracer, Location at) {
  runMigration(tracer, Value::unknown(), "", 0, at);
  tracer.flow().activation().steps.back()->traits = {};
}

Value runListedMigrations(Tracer& tracer, const Atom& callee, const CallSite& site) {
  const Value* list = site.argument(0).option("migrations");
  const Value entries = list ? tracer.values().elementOf(*list) : Value::unknown();
  std::multimap<double, Value> scripts;
  for (const Atom& atom : entries.atoms())
    if (const Value entry(&atom, 1); entry.option("sql") && entry.option("idMonotonicInc"))
      scripts.emplace(entry.option("idMonotonicInc")->least().value_or(0), *entry.option("sql"));
  for (const auto& [id, script] : scripts)
    runMigration(tracer, script, tracer.arena().keep(formatAmount(id)), id, site.at);
  // A list in a field may be added to, but one of migrations never is.
  if (scripts.size() != entries.count || scripts.empty())
    runMigration(tracer, Value::unknown(), "", 0, site.at);
  return tracer.values().of(Kind::Package, callee.text);
}

Value runSql(Tracer& tracer, const CallSite& site, SqlCall::Form form) {
  const SqlCall* call = tracer.arena().make<SqlCall>(
      form, site.argument(0), site.arguments.subspan(std::min<size_t>(1, site.arguments.size())));
  std::vector<std::pair<sql::Statement, const Atom*>> statements;
  for (const Atom& atom : call->text.atoms())
    if (atom.kind == Kind::String)
      for (sql::Statement& statement : sql::parse(atom.text))
        statements.emplace_back(std::move(statement), &atom);
  // A file that was not found, among others that were.
  if (call->text.has(Kind::Package) && !statements.empty())
    noteUnseenSql(tracer, site.at);
  if (statements.empty())
    statements.emplace_back(sql::Statement(), call->text.find(Kind::String));
  Value result = Value::unknown();
  for (auto& [statement, script] : statements) {
    if (!statement.createdTable.empty())
      tracer.tables().try_emplace(statement.createdTable, statement.columns);
    const auto table = tracer.tables().find(statement.table);
    const auto columns = table == tracer.tables().end() ? std::span<const sql::Column>() : table->second;
    nameColumns(statement, columns);
    const bool writes = statement.verb == sql::Verb::Insert || statement.verb == sql::Verb::Update ||
                        statement.verb == sql::Verb::Unknown;
    const Value row = writes && !site.arguments.empty() ? rowOf(tracer, statement, site.arguments.subspan(1))
                                                        : Value::unknown();
    Step& step =
        writes ? addWrite(tracer, statement.table, row, site.at)
               : addAccess(tracer, statement.verb == sql::Verb::Delete ? Effect::Delete : Effect::Read,
                           statement.verb == sql::Verb::Schema ? "sqlite_schema" : statement.table, site.at);
    step.traits = {Trait::UsesSql, Trait::OnRows};
    step.query = tracer.arena().make<Query>(call, script, statement.text);
    chooseRows(tracer, step, statement);
    if (statement.failsIfRepeated)
      step.traits.add(Trait::OnlyOnce);
    if (statement.verb == sql::Verb::Unknown)
      step.traits.add(Trait::Unclear);

    if (addsRow(statement, call->bindings, columns))
      step.traits.add(Trait::Appends);
    result = tracer.values().join(result, storedValue(tracer, step.place->key));
  }
  return result;
}

Value callQueryBuilder(Tracer& tracer, const Atom& callee, const CallSite& site) {
  Values& values = tracer.values();
  const std::string_view method = callee.member;
  Step* statement = callee.step;
  if (method == "transaction")
    return tracer.callBack(site.argument(0), {values.of(Kind::Query)}, site.at);
  if (!statement && site.argument(0).has(Kind::String) &&
      isOneOf(method, {"run", "all", "get", "values", "execute"}))
    return runSql(tracer, site, SqlCall::Form::Builder);
  if (!statement && !site.arguments.empty() && !site.argument(0).has(Kind::Query) &&
      isOneOf(method, {"run", "execute"}))
    noteUnseenSql(tracer, site.at);
  if (!statement && isOneOf(method, {"select", "selectDistinct"}))
    return values.of(Kind::Query, selectedBy(tracer, site));
  if (statement &&
      isOneOf(method, {"all", "get", "run", "execute", "executeTakeFirst", "findFirst", "findMany", "sync"}))
    return settled(tracer, storedValue(tracer, statement->place->key));
  if (statement)
    if (const std::optional<Value> result =
            method == "values" || method == "set" ? std::nullopt : callDataMethod(tracer, site))
      return *result;

  const std::string_view key = tableOf(site);
  if (!statement && isOneOf(method, {"insert", "insertInto", "update", "updateTable"})) {
    statement = &addWrite(tracer, key, Value::unknown(), site.at);
    if (method.starts_with("insert"))
      statement->traits.add(Trait::Appends);
  } else if (!statement && method.starts_with("delete")) {
    statement = &addAccess(tracer, Effect::Delete, key, site.at);
    statement->traits.add(Trait::EveryRow);
  } else if (statement && method == "where") {
    chooseRows(tracer, *statement, site);
  } else if (!statement && isOneOf(method, {"from", "selectFrom", "findFirst", "findMany"})) {
    statement = &addAccess(tracer, Effect::Read, method.starts_with("find") ? "" : key, site.at);
  } else if (statement && (method == "values" || method == "set")) {
    // sql`${jobs.tries} + 1`
    if (const Atom* row = site.argument(0).find(Kind::Object))
      for (const Slot& slot : row->object->slots)
        if (slot.value.string().ends_with("+ 1") || slot.value.string().ends_with("+1"))
          values.setSlot(*row->object, slot.name,
                         Value::unknown(values.origins()
                                            .of(values.origins().memberOf(*statement->place, slot.name))
                                            .with(Source::Incremented)
                                            .with(Source::InPlace)),
                         true);
    statement->value = values.withOrigins(site.argument(0), values.deepOrigins(site.argument(0)));
  } else if (statement && method == "limit") {
    statement->traits.add(Trait::Limited);
  } else if (statement && method.starts_with("onConflict")) {
    statement->traits = statement->traits - Traits{Trait::Appends};
  }
  Value builder = values.ofStep(Kind::Query, statement);
  if (!statement)
    return builder;
  statement->traits |= {Trait::UsesSql, Trait::OnRows};
  extendQuery(tracer, *statement, callee, site);
  return settled(tracer, values.join(builder, storedValue(tracer, statement->place->key)));
}

} // namespace durable::models
