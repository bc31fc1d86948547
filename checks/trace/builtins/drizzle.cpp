#include "checks/platform/packages.h"
#include "checks/trace/builtins/builtins.h"
#include "parsers/sql/tokens.h"
#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>

// Source: drizzle-orm 0.45, `sqlite-core/dialect.ts` and `durable-sqlite/migrator.ts`.
namespace durable::models {
namespace {

using Kind = Atom::Kind;
using PieceRole = Assembly::Role;

constexpr std::string_view tableNameSlot = "#name";
constexpr std::string_view definitionsSlot = "#columns";
/// In a column's definition: Drizzle binds a value where the row gives none.
constexpr std::string_view boundDefault = " /* bound */";

enum Clause : uint8_t { Head, Rows, Joins, Where, GroupBy, OrderBy, Limit, Tail, ClauseCount };

const Atom* pieceIn(const Value& value, PieceRole role) {
  const Atom* atom = value.count == 1 && !value.open ? value.find(Kind::String) : nullptr;
  return atom && atom->assembly && atom->assembly->role == role ? atom : nullptr;
}

/// Unlike double quotes, these never turn into a string.
std::string backticked(std::string_view name) {
  return contains(name, "`") ? std::string(1, wildcard) : ticked(name);
}

/// SQL as a builder writes it.
class Writer {
public:
  explicit Writer(Tracer& tracer) : tracer_(tracer) {}

  Writer& text(std::string_view more) {
    text_ += more;
    return *this;
  }
  Writer& hole() { return text(concat(" ", std::string(1, wildcard), " ")); }
  /// A table, a column or an expression. Anything else leaves a hole.
  Writer& expression(const Value& value) {
    constexpr size_t longest = 20'000;
    origins_ = tracer_.values().origins().join(origins_, value.origins);
    if (const std::string_view table = nameOfTable(value); !table.empty())
      return text(backticked(table));
    const Atom* piece = pieceIn(value, PieceRole::BuilderExpression);
    if (!piece || text_.size() > longest)
      return hole();
    lists_.insert(lists_.end(), piece->assembly->lists.begin(), piece->assembly->lists.end());
    bindings_.insert(bindings_.end(), piece->assembly->bindings.begin(), piece->assembly->bindings.end());
    return text(piece->text);
  }
  /// The same, but anything else is bound.
  Writer& operand(const Value& value) {
    const bool isSql = !nameOfTable(value).empty() || std::ranges::any_of(value.atoms(), [](const Atom& it) {
      return it.kind == Kind::String && it.assembly && it.assembly->role != PieceRole::Text;
    });
    if (isSql)
      return expression(value);
    origins_ = tracer_.values().origins().join(origins_, tracer_.values().deepOrigins(value));
    bindings_.push_back(value);
    return text("?");
  }
  Writer& expressions(std::span<const Value> all, std::string_view separator) {
    bool isFirst = true;
    for (const Value& value : all)
      if (!value.isNothing())
        text(std::exchange(isFirst, false) ? "" : separator).expression(value);
    return *this;
  }
  /// What was just written is repeated for each element of the list.
  Writer& forEachOf(const Value& list, size_t placeholders) {
    lists_.push_back({extentOf(tracer_.values(), list), placeholders});
    return text(sql::andSoOn);
  }
  size_t placeholders() const { return bindings_.size(); }

  Value done(PieceRole role = PieceRole::BuilderExpression, bool isGuess = false) {
    Arena& arena = tracer_.arena();
    const Assembly* assembly = arena.make<Assembly>(role, arena.copy(lists_), arena.copy(bindings_), isGuess);
    return tracer_.values().of(Atom{.kind = Kind::String, .text = arena.keep(text_), .assembly = assembly},
                               origins_);
  }

private:
  Tracer& tracer_;
  std::string text_;
  std::vector<PlaceholderList> lists_;
  std::vector<Value> bindings_;
  Origins origins_;
};

/// `` `name` `` of `` `table`.`name` ``, or of a definition.
std::string_view lastName(std::string_view column) {
  const size_t dot = column.rfind("`.`");
  column = column.substr(dot == std::string_view::npos ? 0 : dot + 2);
  return column.substr(0, column.find('`', 1) + 1);
}

std::string columnList(std::span<const Atom> columns) {
  std::vector<std::string> names;
  for (const Atom& column : columns)
    names.emplace_back(pieceIn({&column, 1}, PieceRole::BuilderExpression) && column.text.ends_with('`')
                           ? std::string(lastName(column.text))
                           : std::string(1, wildcard));
  return concat("(", llvm::join(names, ", "), ")");
}

std::string indexesOf(Tracer& tracer, const CallSite& site, const Value& table) {
  std::string script;
  const Value listed =
      site.argument(2).has(Kind::Closure) ? tracer.callBack(site.argument(2), {table}, site.at) : Value();
  int count = 0;
  for (const Atom& atom : tracer.values().elementOf(listed).atoms())
    if (const Atom* index = pieceIn({&atom, 1}, PieceRole::IndexDefinition);
        index && contains(index->text, "("))
      script += concat("; CREATE ", index->text.substr(0, index->text.find('(')), " ",
                       backticked(concat(nameOfTable(table), " ", std::to_string(++count))), " ON ",
                       backticked(nameOfTable(table)), index->text.substr(index->text.find('(')));
  return script;
}

/// A record with each column as an expression, and with what else is known under names that code cannot have.
Value defineTable(Tracer& tracer, const CallSite& site) {
  Values& values = tracer.values();
  const Atom* name = site.argument(0).constant();
  const Value given =
      site.argument(1).has(Kind::Closure)
          ? tracer.callBack(site.argument(1), {values.of(Kind::Package, "drizzle-orm/sqlite-core")}, site.at)
          : site.argument(1);
  const Atom* columns = given.find(Kind::Object);
  if (!name || !name->isExactString() || !columns)
    return values.join(site.argument(0), Value::unknown());
  Object& table = tracer.newObject(Object::Shape::Record);
  Object& definitions = tracer.newObject(Object::Shape::Record);
  std::vector<std::string> lines;
  for (const auto& [key, column] : columns->object->slots) {
    const Atom* known = pieceIn(column, PieceRole::ColumnDefinition);
    // Of a custom type, not even the name is known.
    std::string line = !known                          ? std::string(1, wildcard)
                       : known->text.starts_with("``") ? concat(backticked(key), known->text.substr(2))
                                                       : std::string(known->text);
    values.setSlot(
        table, key,
        Writer(tracer).text(concat(backticked(name->text), ".", known ? lastName(line) : line)).done(), true);
    values.setSlot(definitions, key, values.withOrigins(values.copyOfString(line), column.origins), true);
    if (known)
      lines.push_back(std::move(line));
  }
  definitions.contents = {};
  values.setSlot(table, tableNameSlot, site.argument(0), true);
  values.setSlot(table, definitionsSlot, values.of(definitions), true);
  const std::string script = concat("CREATE TABLE ", backticked(name->text), " (", llvm::join(lines, ", "),
                                    ")", indexesOf(tracer, site, values.of(table)));
  values.setSlot(table, definitionOfTable, values.copyOfString(script), true);
  return values.of(table);
}

std::optional<Value> callSchemaBuilder(Tracer& tracer, std::string_view name, const CallSite& site) {
  Writer out(tracer);
  const Value first = site.argument(0);
  if (isOneOf(name, {"integer", "int", "text", "real", "blob", "numeric"}))
    return first.open ? Value::unknown()
                      : out.text(concat(backticked(first.string()), " ", name == "int" ? "integer" : name))
                            .done(PieceRole::ColumnDefinition);
  if (isOneOf(name, {"index", "uniqueIndex", "unique"}))
    return out.text(name == "index" ? "INDEX" : "UNIQUE INDEX").done(PieceRole::IndexDefinition);
  if (const Value* columns = name == "primaryKey" ? first.option("columns") : nullptr)
    return out.text("UNIQUE INDEX" + columnList(tracer.values().elementOf(*columns).atoms()))
        .done(PieceRole::IndexDefinition);
  return std::nullopt;
}

std::optional<Value> callOperator(Tracer& tracer, std::string_view name, const CallSite& site) {
  using Spelling = std::pair<std::string_view, std::string_view>;
  constexpr std::array infixes{Spelling{"eq", " = "},     Spelling{"ne", " <> "}, Spelling{"gt", " > "},
                               Spelling{"gte", " >= "},   Spelling{"lt", " < "},  Spelling{"lte", " <= "},
                               Spelling{"like", " like "}};
  constexpr std::array suffixes{Spelling{"isNull", " is null"}, Spelling{"isNotNull", " is not null"},
                                Spelling{"asc", " asc"}, Spelling{"desc", " desc"}};
  Writer out(tracer);
  const Value first = site.argument(0);
  if (const auto* infix = std::ranges::find(infixes, name, &Spelling::first); infix != infixes.end())
    return out.expression(first).text(infix->second).operand(site.argument(1)).done();
  if (const auto* suffix = std::ranges::find(suffixes, name, &Spelling::first); suffix != suffixes.end())
    return out.expression(first).text(suffix->second).done();
  if (name == "and" || name == "or")
    return out.text("(").expressions(site.arguments, concat(" ", name, " ")).text(")").done();
  if (name == "not")
    return out.text("not ").expression(first).done();
  if (name == "between")
    return out.expression(first)
        .text(" between ")
        .operand(site.argument(1))
        .text(" and ")
        .operand(site.argument(2))
        .done();
  if (name == "count" && site.arguments.empty())
    return out.text("count(*)").done();
  if (isOneOf(name, {"count", "sum", "avg", "min", "max"}))
    return out.text(concat(name, "(")).expression(first).text(")").done();
  if (name != "inArray" && name != "notInArray")
    return std::nullopt;
  out.expression(first).text(name == "inArray" ? " in (" : " not in (");
  if (site.argument(1).has(Kind::Query))
    return out.text("select").hole().text(")").done();
  return out.operand(Value::unknown(tracer.values().deepOrigins(site.argument(1))))
      .forEachOf(site.argument(1), 1)
      .text(")")
      .done();
}

Value runJournal(Tracer& tracer, const CallSite& site) {
  Values& values = tracer.values();
  const Value* scripts = site.argument(1).option("migrations");
  const Value* journal = site.argument(1).option("journal");
  const Value* entries = journal ? journal->option("entries") : nullptr;
  const Atom* byName = scripts ? scripts->find(Kind::Object) : nullptr;
  if (!byName || byName->object->slots.empty())
    runMigration(tracer, Value::unknown(), "", 0, site.at);
  for (const auto& [key, script] : byName ? std::span(byName->object->slots) : std::span<Slot>()) {
    std::string_view name = key;
    double when = 0;
    unsigned index = 0;
    const bool isNumbered = entries && !llvm::StringRef(key).substr(1).getAsInteger(10, index);
    for (const Atom& atom : isNumbered ? values.elementOf(*entries).atoms() : std::span<const Atom>())
      if (const Value entry(&atom, 1); entry.option("idx") && entry.option("idx")->least() == index) {
        name = entry.option("tag") ? entry.option("tag")->string() : name;
        when = entry.option("when") ? entry.option("when")->least().value_or(0) : 0;
      }
    runMigration(tracer, script, name, when, site.at);
  }
  return values.join(Values::nothing(), values.ofStep(Kind::Pending, nullptr));
}

/// An insert names every column, and binds each value that is given and each plain default.
Value insertedRows(Tracer& tracer, const Value& table, const Value& given) {
  Writer out(tracer);
  const Atom* single = given.count == 1 ? given.find(Kind::Object) : nullptr;
  const bool isList = single && single->object->shape == Object::Shape::List;
  const Value row = isList ? tracer.values().elementOf(given) : given;
  const Atom* record = row.find(Kind::Object);
  const bool isInView = record && record->object->elements.isUnset();
  const std::span<const Slot> columns = table.option(definitionsSlot)->first->object->slots;
  std::vector<std::string> names;
  for (const Slot& column : columns)
    names.emplace_back(column.value.first->isExactString() ? lastName(column.value.string())
                                                           : column.value.string());
  out.text(concat(" (", llvm::join(names, ", "), ") values ("));
  for (const Slot& column : columns) {
    out.text(&column == columns.data() ? "" : ", ");
    const std::string_view definition = column.value.string();
    if (const Value* value = row.option(column.name))
      out.operand(*value);
    else if (contains(definition, boundDefault))
      out.operand(Value::unknown(column.value.origins));
    else if (isInView || contains(definition, "integer primary key"))
      out.text("null");
    else
      out.operand(Value::unknown(row.origins));
  }
  out.text(")");
  // Of rows that are not in view, only the columns that must be given are sure to be bound.
  const auto isRequired = [](const Slot& it) { return contains(it.value.string(), " not null"); };
  const size_t each =
      isInView ? out.placeholders() : std::max<size_t>(1, std::ranges::count_if(columns, isRequired));
  return isList || given.has(Kind::Portion) ? out.forEachOf(given, each).done() : out.done();
}

Value assignments(Tracer& tracer, const Value& table, const Value& given) {
  Writer out(tracer);
  const Atom* record = given.find(Kind::Object);
  out.text(" set ");
  bool isFirst = true;
  for (const auto& [key, value] : record ? std::span(record->object->slots) : std::span<Slot>())
    if (const Value* column = table.option(key))
      out.text(concat(std::exchange(isFirst, false) ? "" : ", ", lastName(column->string()), " = "))
          .operand(value);
  return isFirst ? out.hole().done() : out.done();
}

/// The clause that one call of a chain sets. Nothing if it leaves the SQL as it is.
std::optional<std::pair<Clause, Value>> clauseOf(Tracer& tracer, const SqlCall& call, std::string_view method,
                                                 const CallSite& site) {
  Writer out(tracer);
  const Value first = site.argument(0);
  const bool hasColumns = call.table.option(definitionsSlot) != nullptr;
  if (method == "values" && hasColumns && !site.arguments.empty())
    return {{Rows, insertedRows(tracer, call.table, first)}};
  if (method == "set" && hasColumns)
    return {{Rows, assignments(tracer, call.table, first)}};
  if (method == "where")
    return {{Where, out.text(" where ").expression(first).done()}};
  if (method == "groupBy" || method == "orderBy")
    return {
        {method == "groupBy" ? GroupBy : OrderBy, out.text(method == "groupBy" ? " group by " : " order by ")
                                                      .expressions(site.arguments, ", ")
                                                      .done()}};
  if (method == "limit")
    return {{Limit, out.text(" limit ").operand(first).done()}};
  if (method == "innerJoin" || method == "leftJoin")
    return {{Joins, out.expressions({&call.clauses[Joins], 1}, "")
                        .text(method == "leftJoin" ? " left join " : " join ")
                        .expression(first)
                        .text(" on ")
                        .expression(site.argument(1))
                        .done()}};
  if (method.starts_with("onConflict"))
    return {{Tail, out.text(" on conflict do nothing").done()}};
  if (isOneOf(method, {"returning", "offset", "$dynamic", "prepare"}) ||
      (method == "values" && site.arguments.empty()))
    return std::nullopt;
  return {{Tail, out.hole().done()}};
}

Value headOf(Tracer& tracer, const Step& statement, const Atom& callee, const CallSite& site) {
  Writer out(tracer);
  if (statement.is(Effect::Read))
    (callee.text.empty() ? out.text("select").hole() : out.text("select ").text(callee.text)).text(" from ");
  else
    out.text(statement.is(Effect::Delete)          ? "delete from "
             : callee.member.starts_with("insert") ? "insert into "
                                                   : "update ");
  if (!nameOfTable(site.argument(0)).empty())
    return out.expression(site.argument(0)).done();
  return out.text(site.argument(0).has(Kind::String) ? backticked(statement.place->key) : "").hole().done();
}

} // namespace

std::string_view nameOfTable(const Value& table) {
  const Value* name = table.count == 1 ? table.option(tableNameSlot) : nullptr;
  return name ? name->string() : "";
}

std::optional<Value> callDrizzle(Tracer& tracer, const Atom& callee, const CallSite& site) {
  if (definesTable(callee.text, callee.member))
    return defineTable(tracer, site);
  if (callee.text == "drizzle-orm/durable-sqlite/migrator" && callee.member == "migrate")
    return runJournal(tracer, site);
  if (callee.text == "drizzle-orm/sqlite-core")
    return callSchemaBuilder(tracer, callee.member, site);
  if (isOneOf(callee.text, {"drizzle-orm", "drizzle-orm/sql", "drizzle-orm/expressions"}))
    return callOperator(tracer, callee.member, site);
  return std::nullopt;
}

std::optional<Value> refineDefinition(Tracer& tracer, const CallSite& site) {
  Values& values = tracer.values();
  const std::string_view method = site.name;
  if (const Atom* index = pieceIn(site.receiver, PieceRole::IndexDefinition)) {
    std::vector<Atom> columns;
    for (const Value& argument : site.arguments)
      columns.push_back(argument.count == 1 ? *argument.first : Atom{Kind::Nothing});
    return Writer(tracer)
        .text(index->text)
        .text(method == "on" ? columnList(columns) : "")
        .done(PieceRole::IndexDefinition);
  }
  if (pieceIn(site.receiver, PieceRole::BuilderExpression) && isOneOf(method, {"as", "mapWith"}))
    return site.receiver;
  const Atom* column = pieceIn(site.receiver, PieceRole::ColumnDefinition);
  if (!column)
    return std::nullopt;
  Writer out(tracer);
  out.text(column->text);
  Origins origins = site.receiver.origins;
  if (const Atom* function = site.argument(0).find(Kind::Closure))
    function->closure->invoked = true;
  if (isOneOf(method, {"$default", "$defaultFn"}))
    origins = tracer.callBack(site.argument(0), {}, site.at).origins;
  if (method == "primaryKey" || method == "unique" || method == "notNull")
    out.text(method == "primaryKey" ? " primary key" : method == "unique" ? " unique" : " not null");
  else if (isOneOf(method, {"default", "$default", "$defaultFn"}) &&
           !pieceIn(site.argument(0), PieceRole::BuilderExpression))
    out.text(boundDefault);
  return values.withOrigins(out.done(PieceRole::ColumnDefinition), origins);
}

std::optional<Value> builderTemplate(Tracer& tracer, const Value& tag, std::span<const Value> pieces,
                                     const CallSite& site) {
  const Atom* package = tag.find(Kind::Package);
  if (!package || !package->text.starts_with("drizzle-orm"))
    return std::nullopt;
  Writer out(tracer);
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (i % 2 == 0)
      out.text(pieces[i].string());
    // What code out of view gives may be SQL, such as `sql.raw(…)`.
    else if (const Value value = site.argument(i / 2 + 1); value.origins.has(Source::Unresolved))
      out.hole();
    else
      out.operand(value);
  }
  return out.done();
}

std::string_view selectedBy(Tracer& tracer, const CallSite& site) {
  if (site.arguments.empty())
    return "*";
  const Atom* fields = site.argument(0).find(Kind::Object);
  if (!fields || !fields->object->elements.isUnset())
    return "";
  std::vector<Value> selected;
  for (const Slot& slot : fields->object->slots)
    selected.push_back(nameOfTable(slot.value).empty()
                           ? slot.value
                           : Writer(tracer).expression(slot.value).text(".*").done());
  return Writer(tracer).expressions(selected, ", ").done().string();
}

void extendQuery(Tracer& tracer, Step& statement, const Atom& callee, const CallSite& site) {
  Arena& arena = tracer.arena();
  SqlCall call = statement.query ? *statement.query->call : SqlCall{.form = SqlCall::Form::Builder};
  if (!statement.query) {
    call.table = site.argument(0);
    call.clauses = arena.array<Value>(ClauseCount);
    Atom head = callee;
    std::vector<std::string> columns;
    if (callee.text == "*" && !nameOfTable(call.table).empty())
      for (const Slot& slot : call.table.first->object->slots)
        if (!slot.name.starts_with('#'))
          columns.emplace_back(slot.value.string());
    const std::string all = llvm::join(columns, ", ");
    head.text = all.empty() ? callee.text : all;
    call.clauses[Head] = headOf(tracer, statement, head, site);
  } else if (const auto clause = clauseOf(tracer, call, callee.member, site)) {
    call.clauses[clause->first] = clause->second;
  }
  // A clause that is added in a branch, or by another function, may not always be there.
  const bool isGuess = statement.guards != tracer.flow().guards() ||
                       statement.owner != &tracer.flow().activation() ||
                       (statement.query && statement.query->script->assembly->isGuess);
  call.text = Writer(tracer).expressions(call.clauses, "").done(PieceRole::Text, isGuess);
  call.bindings = call.text.first->assembly->bindings;
  statement.query = arena.make<Query>(arena.make<SqlCall>(call), call.text.first, call.text.string());
}

} // namespace durable::models
