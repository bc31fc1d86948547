#include "checks/platform/vocabulary.h"
#include "checks/trace/builtins/builtins.h"
#include "parsers/sql.h"
#include "parsers/text.h"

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
  if (keys.empty())
    keys.emplace_back();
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
    addAccess(tracer, Effect::Read, key, at);
    result = tracer.values().join(result, storedValue(tracer, key));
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

/// The row that a statement writes, with a property for each column.
Value rowOf(Tracer& tracer, const sql::Statement& statement, const CallSite& site) {
  Values& values = tracer.values();
  Object& row = tracer.newObject(Object::Shape::Record);
  for (const std::string& text : statement.strings)
    values.addElement(row, values.copyOfString(text));
  for (const Value& parameter : site.arguments.subspan(1))
    values.addElement(row, parameter);
  // A new row's zero is a default, and resets nothing.
  const std::string_view text = site.argument(0).string();
  const bool overwrites = std::ranges::any_of(std::array{"UPDATE", "update", "REPLACE", "replace"},
                                              [&](const char* word) { return containsName(text, word); });
  OriginTable& origins = values.origins();
  for (const auto& [column, expression, parameter] : statement.assignments) {
    Value value = Value::unknown();
    if (parameter >= 0)
      value = site.argument(std::min<size_t>(parameter + 1, site.arguments.size() - 1));
    else if (expression == "0" && overwrites)
      value = values.numeric(Kind::Number, 0);
    else if (expression.ends_with(column + "+1"))
      value.origins =
          origins.of(origins.memberOf(origins.stored(statement.table), column)).with(Source::Incremented);
    values.setSlot(row, tracer.arena().keep(column), value, true);
  }
  return values.of(row);
}

bool addsRow(const sql::Statement& statement, const Value& row) {
  if (statement.verb != sql::Verb::Insert || statement.copiesRows)
    return false;
  // Conflict handling protects nothing if the key, taken to be the first column, is new each time.
  const auto& columns = row.first->object->slots;
  return !statement.handlesConflict || (!columns.empty() && columns[0].value.origins.has(Source::Random));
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
  if (tracer.values().deepOrigins(record).has(Source::WakeWord) && vocabulary::namesAppend(site.name))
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
  } else if (method == "put") {
    put(tracer, site);
  } else if (method == "delete") {
    for (const std::string_view key : keysIn(site.argument(0)))
      addAccess(tracer, Effect::Delete, key, site.at);
    result = Value::unknown();
  } else if (method == "deleteAll") {
    addAccess(tracer, Effect::Wipe, "", site.at).name = method;
  } else if (method == "setAlarm") {
    flow.add(Effect::Arm, site.at).value = site.argument(0);
  } else if (method == "deleteAlarm") {
    flow.add(Effect::Disarm, site.at);
  } else if (method == "getAlarm") {
    result = Value::unknown(Source::PendingAlarm);
  } else if (method == "transaction" || method == "transactionSync") {
    return tracer.callBack(site.argument(0), {tracer.values().of(Kind::Storage)}, site.at);
  } else {
    result = Value::unknown();
  }
  const bool isSynchronousKv = callee.flag;
  for (size_t i = firstStep; isSynchronousKv && i < flow.activation().steps.size(); ++i)
    flow.activation().steps[i]->traits.add(Trait::UsesSql);
  return isSynchronousKv ? result : settled(tracer, result);
}

Value runSql(Tracer& tracer, const CallSite& site) {
  std::vector<sql::Statement> statements;
  for (const Atom& atom : site.argument(0).atoms())
    if (atom.kind == Kind::String)
      std::ranges::move(sql::parse(atom.text), std::back_inserter(statements));
  if (statements.empty())
    statements.emplace_back();
  Value result = Value::unknown();
  for (const sql::Statement& statement : statements) {
    const bool writes = statement.verb == sql::Verb::Insert || statement.verb == sql::Verb::Update ||
                        statement.verb == sql::Verb::Unknown;
    const Value row = writes && !site.arguments.empty() ? rowOf(tracer, statement, site) : Value::unknown();
    Step& step =
        writes ? addWrite(tracer, statement.table, row, site.at)
               : addAccess(tracer, statement.verb == sql::Verb::Delete ? Effect::Delete : Effect::Read,
                           statement.verb == sql::Verb::Schema ? "sqlite_schema" : statement.table, site.at);
    step.traits = {Trait::UsesSql};
    if (statement.verb == sql::Verb::Unknown)
      step.traits.add(Trait::Unclear);
    if (step.is(Effect::Delete) && !statement.hasWhere)
      step.traits.add(Trait::EveryRow);
    if (step.is(Effect::Delete) && statement.comparesBySize)
      step.traits.add(Trait::RowsPastLimit);
    if (addsRow(statement, row))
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
    return runSql(tracer, site);
  if (statement &&
      isOneOf(method, {"all", "get", "run", "execute", "executeTakeFirst", "findFirst", "findMany", "sync"}))
    return settled(tracer, storedValue(tracer, statement->place->key));
  if (statement)
    if (const std::optional<Value> result =
            method == "values" || method == "set" ? std::nullopt : callDataMethod(tracer, site))
      return *result;

  const ir::Node* table = site.node ? site.node->optional(1) : nullptr;
  const std::string_view key = table ? table->text : "";
  if (!statement && isOneOf(method, {"insert", "insertInto", "update", "updateTable"})) {
    statement = &addWrite(tracer, key, Value::unknown(), site.at);
    if (method.starts_with("insert"))
      statement->traits.add(Trait::Appends);
  } else if (!statement && method.starts_with("delete")) {
    statement = &addAccess(tracer, Effect::Delete, key, site.at);
    statement->traits.add(Trait::EveryRow);
  } else if (statement && method == "where") {
    statement->traits = statement->traits - Traits{Trait::EveryRow};
  } else if (!statement && isOneOf(method, {"from", "selectFrom", "findFirst", "findMany"})) {
    statement = &addAccess(tracer, Effect::Read, method.starts_with("find") ? "" : key, site.at);
  } else if (statement && (method == "values" || method == "set")) {
    statement->value = values.withOrigins(site.argument(0), values.deepOrigins(site.argument(0)));
  } else if (statement && method.starts_with("onConflict")) {
    statement->traits = statement->traits - Traits{Trait::Appends};
  }
  Value builder = values.ofStep(Kind::Query, statement);
  if (!statement)
    return builder;
  statement->traits.add(Trait::UsesSql);
  return settled(tracer, values.join(builder, storedValue(tracer, statement->place->key)));
}

} // namespace durable::models
