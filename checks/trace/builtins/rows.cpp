// Which rows a statement chooses and what it writes, in the object's own database or a remote one.
#include "checks/trace/builtins/builtins.h"
#include "parsers/sql/statements.h"
#include "parsers/text.h"

#include <llvm/ADT/StringRef.h>

namespace durable::models {
namespace {

using Kind = Atom::Kind;

Places columnsOf(Tracer& tracer, const Place& table, std::span<const std::string> names) {
  std::vector<const Place*> columns;
  for (const std::string& name : names)
    columns.push_back(&tracer.values().origins().memberOf(table, name));
  return tracer.arena().copy(columns);
}

void putOnTable(Tracer& tracer, Step& call, std::string_view table, Traits traits) {
  call.place = &tracer.values().origins().place(Source::Remote, nullptr, table);
  call.traits |= traits | Traits{Trait::OnRows};
}

Value answerTo(Tracer& tracer, const Step& call) {
  return call.has(Trait::Selects) ? Value::unknown(tracer.values().origins().of(*call.place))
                                  : Value::unknown(Source::Remote);
}

} // namespace

Value rowOf(Tracer& tracer, const sql::Statement& statement, std::span<const Value> parameters) {
  Values& values = tracer.values();
  Object& row = tracer.newObject(Object::Shape::Record);
  for (const std::string& text : statement.strings)
    values.addElement(row, values.copyOfString(text));
  for (const Value& parameter : parameters)
    values.addElement(row, parameter);
  OriginTable& origins = values.origins();
  for (const auto& [column, expression, parameter, isString] : statement.assignments) {
    // An upsert gives the row that is there what it would have inserted.
    if (expression == "excluded." + column)
      continue;
    Value value = Value::unknown();
    double number = 0;
    if (parameter >= 0 && !parameters.empty())
      value = parameters[std::min<size_t>(parameter, parameters.size() - 1)];
    else if (isString)
      value = values.copyOfString(expression);
    else if (expression == "null")
      value = Values::nothing();
    // A new row's zero is a default, and resets nothing.
    else if (!llvm::StringRef(expression).getAsDouble(number) && (number != 0 || statement.overwrites))
      value = values.numeric(Kind::Number, number);
    else if (expression.ends_with(column + "+1"))
      value.origins = origins.of(origins.memberOf(origins.stored(statement.table), column))
                          .with(Source::Incremented)
                          .with(Source::InPlace);
    values.setSlot(row, tracer.arena().keep(column), value, true);
  }
  return values.of(row);
}

std::string_view tableOf(const CallSite& site) {
  const Value table = site.argument(0);
  if (const std::string_view name = nameOfTable(table); !name.empty())
    return name;
  if (!table.string().empty())
    return table.string();
  return site.node && site.node->optional(1) ? (*site.node)[1].text : "";
}

void chooseRows(Tracer& tracer, Step& step, const sql::Statement& statement) {
  step.filter = columnsOf(tracer, *step.place, statement.conditionNames);
  if (statement.hasLimit)
    step.traits.add(Trait::Limited);
  if (statement.verb == sql::Verb::Delete && !statement.hasWhere)
    step.traits.add(Trait::EveryRow);
  if (statement.comparesBySize)
    step.traits.add(Trait::RowsPastLimit);
}

void chooseRows(Tracer& tracer, Step& step, const CallSite& site) {
  step.traits = step.traits - Traits{Trait::EveryRow};
  std::vector<std::string> names;
  ir::walk(site.node ? site.node->optional(1) : nullptr, [&](const ir::Node& node) {
    if (node.kind == ir::Kind::Member || node.kind == ir::Kind::String)
      names.emplace_back(node.text);
    if (node.kind == ir::Kind::Name && isOneOf(node.text, {"lt", "lte", "gt", "gte"}))
      step.traits.add(Trait::RowsPastLimit);
  });
  // A condition that was built elsewhere may be on any column.
  names.resize(std::max<size_t>(names.size(), 1));
  step.filter = columnsOf(tracer, *step.place, names);
}

Value runRemoteStatement(Tracer& tracer, const Term& prepared, Step& call) {
  using sql::Verb;
  const Atom* parameters = prepared.right.find(Kind::Object);
  for (const sql::Statement& statement : sql::parse(prepared.left.string())) {
    if (statement.table.empty() || statement.verb == Verb::Unknown || statement.verb == Verb::Schema)
      continue;
    putOnTable(tracer, call, statement.table,
               statement.verb == Verb::Select   ? Traits{Trait::Selects}
               : statement.verb == Verb::Delete ? Traits{Trait::Deletes}
               : statement.verb == Verb::Insert ? Traits{Trait::Appends}
                                                : Traits());
    chooseRows(tracer, call, statement);
    if (call.access() == Effect::Write)
      call.value =
          rowOf(tracer, statement, parameters ? parameters->object->items : std::span<const Value>());
  }
  return answerTo(tracer, call);
}

Value buildRemoteStatement(Tracer& tracer, const Step* before, Step& call, const CallSite& site) {
  const std::string_view method = site.name;
  if (before && before->place) {
    call.place = before->place;
    call.value = before->value;
    call.filter = before->filter;
    call.traits |= before->traits & Traits{Trait::OnRows, Trait::Selects, Trait::Deletes, Trait::Appends,
                                           Trait::RowsPastLimit};
    if (method == "where")
      chooseRows(tracer, call, site);
    else if (method == "set" || method == "values")
      call.value =
          tracer.values().withOrigins(site.argument(0), tracer.values().deepOrigins(site.argument(0)));
  } else if (isOneOf(method, {"from", "selectFrom", "insert", "insertInto", "update", "updateTable", "delete",
                              "deleteFrom"}) &&
             !tableOf(site).empty()) {
    putOnTable(tracer, call, tableOf(site),
               method.starts_with("insert")   ? Traits{Trait::Appends}
               : method.starts_with("delete") ? Traits{Trait::Deletes}
               : method.starts_with("update") ? Traits()
                                              : Traits{Trait::Selects});
  }
  return answerTo(tracer, call);
}

} // namespace durable::models
