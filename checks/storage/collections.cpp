#include "checks/storage/collections.h"

#include "checks/facts/cells.h"
#include "checks/platform/packages.h"
#include "checks/platform/prices.h"
#include "parsers/sql/selects.h"
#include "parsers/text.h"

#include <llvm/ADT/StringRef.h>

namespace durable::storage {
namespace {

using Growth = Collection::Growth;

constexpr double day = prices::secondsPerDay * 1000;

Value bindingOf(const Step& step, int position) {
  const std::span<const Value> bindings = step.query->call->bindings;
  for (int i = 0; i < static_cast<int>(bindings.size()); ++i)
    if (i == position || isSpread(bindings[i]))
      return bindings[i];
  return Value::unknown();
}

/// Its function has a `%`, which may turn a count into a place in a ring.
bool takesRemainder(const Step* step) {
  bool found = false;
  if (const ir::Function* function = step->owner->function) {
    step->owner->effort->spend(step->owner->steps.size());
    ir::walk(function->body,
             [&](const ir::Node& it) { found |= it.kind == ir::Kind::Binary && it.text == "%"; });
  }
  return found;
}

/// Whether a key is new each time, as it also is if it is a count that the same run goes on to raise.
bool isNewKey(const DurableClass& type, Origins key, const Step& write) {
  std::vector<const Step*> raises;
  for (const Place* place : key.has(Source::Cut) ? Places() : key.places())
    for (const Change& change :
         place->isSingle() ? std::span(Cells::of(type).changesOf(*place)) : std::span<const Change>())
      if (change.kind == Change::Kind::Increment && !change.value.origins.has(Source::Cut) &&
          change.step->place->key != write.place->key)
        raises.push_back(change.step);
  const auto isRaisedOn = [&](const Occurrence& way) {
    return runsWith(way, raises) && std::ranges::none_of(way.path, takesRemainder);
  };
  return isFresh(key) || (!raises.empty() && std::ranges::any_of(waysTo(type, write), isRaisedOn));
}

enum class Key : uint8_t { Fresh, Callers, Repeats };

/// What an insert gives one column of a key.
Key keyIn(const DurableClass& type, const sql::Statement& insert, const Table& table,
          const std::string& column, const Step& step) {
  for (size_t i = 0; i < insert.assignments.size(); ++i) {
    const sql::Assignment& given = insert.assignments[i];
    if ((given.column.empty() && i < table.columns.size() ? table.columns[i] : given.column) != column)
      continue;
    if (given.parameter < 0)
      return !given.isString && (given.expression == "null" || contains(given.expression, "random") ||
                                 contains(given.expression, "max("))
                 ? Key::Fresh
                 : Key::Repeats;
    const Value value = bindingOf(step, given.parameter);
    return isNewKey(type, value.origins, step)                           ? Key::Fresh
           : value.origins.has(Source::Input) && !insert.handlesConflict ? Key::Callers
                                                                         : Key::Repeats;
  }
  return Key::Fresh;
}

/// A row is new only if it is new under each of the table's unique keys.
Key keyOfRow(const DurableClass& type, const sql::Statement& insert, const Table& table, const Step& step) {
  Key row = table.rowid.empty() ? Key::Fresh : keyIn(type, insert, table, table.rowid, step);
  for (const Index& index : table.indexes) {
    Key key = Key::Repeats;
    for (const std::string& column : index.columns)
      key = std::min(key, column.empty() ? Key::Repeats : keyIn(type, insert, table, column, step));
    row = index.isUnique ? std::max(row, key) : row;
  }
  return row;
}

/// How long ago the limit of a range is, if that is known.
std::optional<double> ageIn(const sql::Test& test, const Step& step) {
  for (const sql::Token& token : test.operand) {
    if (token.kind == sql::Token::Kind::Parameter) {
      const Value value = bindingOf(step, token.parameter);
      if (const std::optional<double> time = value.greatest(Atom::Kind::Time))
        return -*time;
      if (const std::optional<double> seconds = value.greatest(Atom::Kind::EpochSeconds))
        return -*seconds * 1000;
    }
    // `datetime('now', '-30 days')`
    const auto [amount, unit] = llvm::StringRef(token.text).split(' ');
    if (double count = 0;
        token.kind == sql::Token::Kind::String && !amount.getAsDouble(count) && lengthOfUnit(unit))
      return -count * *lengthOfUnit(unit);
  }
  return std::nullopt;
}

/// The count that a `DELETE` trims its table to: that of the rows it spares, or the one it waits for.
std::optional<double> rowsLeftBy(const DurableClass& type, std::span<const sql::Select> selects,
                                 const Step& step) {
  const bool spares = std::ranges::any_of(selects[0].tests, [](const sql::Test& it) {
    return sql::mentions(it.operand, "not") || sql::mentions(it.operand, "offset");
  });
  if (spares && !selects.back().limit.empty()) {
    const sql::Token& count = selects.back().limit.back();
    double rows = 0;
    return count.parameter >= 0                            ? bindingOf(step, count.parameter).least()
           : llvm::StringRef(count.text).getAsDouble(rows) ? std::nullopt
                                                           : std::optional(rows);
  }
  const auto isOwn = [&](const Place* it) { return it->isStored() && it->key == step.place->key; };
  std::optional<double> most;
  const auto caps = [&](const Value& size, const Value& limit) {
    if (std::ranges::any_of(size.origins.places(), isOwn) && !size.origins.has(Source::Clock))
      most = limit.least();
    return most.has_value();
  };
  findGuardAbove(type, step, [&](const Comparison& test, bool) {
    return test.comparesSize() && (caps(test.left, test.right) || caps(test.right, test.left));
  });
  return most;
}

/// The run takes seconds and costs far more than its rows, so it is not repeated often.
bool waitsForModelOrContainer(const Heat& heat) {
  const auto isSlow = [](const Step& it) {
    return callsModel(it.target) ||
           (it.is(Effect::Remote) &&
            (it.target == "container" || (it.name == "run" && it.argument(0).string().starts_with('@'))));
  };
  return (heat.cause == Heat::Cause::Adding || heat.cause == Heat::Cause::AlarmChain) && !heat.period &&
         reaches(heat.cause == Heat::Cause::Adding ? stepsAround(heat.way.path) : stepsBefore(heat.way.path),
                 {{Effect::Remote, Effect::Join}, isSlow});
}

class Survey {
public:
  explicit Survey(const DurableClass& type) : type_(type), model_(Model::of(type)) {
    for (const Step* wipe : type.steps(Effect::Wipe))
      if (isByItself(*wipe))
        expiry_ = wipe;
  }

  Collection ofTable(const Table& table) const {
    Collection rows{.name = table.name, .isTable = true};
    for (const Judged& statement : model_.statements())
      if (statement.verb == sql::Verb::Insert && statement.table == table.name &&
          statement.verdict.isAccepted())
        addInsert(rows, table, statement);
    if (rows.additions.empty())
      return rows;
    rows.growth = Growth::Grows;
    for (const Judged& statement : model_.statements()) {
      const bool drops = statement.changesSchema() && !statement.runsAtStartUp &&
                         llvm::StringRef(statement.text).take_front(4).equals_insensitive("drop");
      if (statement.verb == sql::Verb::Delete && statement.table.empty())
        lower(rows, Growth::Unknown, statement.at);
      else if (statement.deletes.contains(table.name) ||
               ((statement.verb == sql::Verb::Delete || drops) && statement.table == table.name))
        addDelete(rows, table, statement, drops);
    }
    for (const Judged& statement : model_.statements())
      if (statement.verb == sql::Verb::Update && statement.table == table.name && !rows.isEdited &&
          sql::parse(statement.text).at(0).hasWhere)
        rows.isEdited =
            std::ranges::any_of(statement.steps, [&](const Step* it) { return isAskedOfOneRow(*it); });
    if (const Judged* unknown = model_.unknownStatement();
        unknown && !unknown->query().call->text.origins.has(Source::Input))
      lower(rows, Growth::Unknown, unknown->at);
    return finished(std::move(rows));
  }

  std::vector<Collection> ofKeys() const {
    std::map<std::string_view, Collection> byPattern;
    for (const Step* write : type_.steps(Effect::Write)) {
      if (write->name != "put" || write->query || !contains(write->place->key, std::string(1, wildcard)))
        continue;
      Collection& keys =
          byPattern.try_emplace(write->place->key, Collection{std::string(write->place->key)}).first->second;
      const Atom* entries = write->argument(0).find(Atom::Kind::Object);
      if (isNewKey(type_, entries ? entries->object->contents : write->argument(0).origins, *write))
        addAddition(keys, *write, write->at);
    }
    std::vector<Collection> all;
    for (auto& [pattern, keys] : byPattern) {
      keys.growth = keys.additions.empty() ? Growth::Bounded : Growth::Grows;
      for (const Step* removal : keys.additions.empty() ? Steps() : type_.steps(Effect::Delete))
        if (!removal->query && removal->place->sharesKeyWith(*keys.additions[0]->place))
          addRemoval(keys, *removal, removal->at, removal->arguments, false);
      all.push_back(finished(std::move(keys)));
    }
    return all;
  }

private:
  std::vector<Occurrence> waysTo(const Step& step) const { return storage::waysTo(type_, step); }

  bool isByItself(const Step& step) const {
    return std::ranges::any_of(
        waysTo(step), [&](const Occurrence& it) { return runsByItself(type_, it) && !runsOnce(it); });
  }

  static void lower(Collection& collection, Growth growth, Location at) {
    if (growth < collection.growth) {
      collection.growth = growth;
      collection.removedAt = at;
    }
  }

  bool isAskedOfOneRow(const Step& update) const {
    return !update.loop && std::ranges::any_of(waysTo(update), [&](const Occurrence& way) {
      return !runsByItself(type_, way) && !runsOnce(way) && !way.entry->alsoCalledInside;
    });
  }

  /// The test, before the step or any call that leads to it, of the collection's size against a number.
  const Guard* capOn(const Step& addition) const {
    const auto isIt = [&](const Place* it) { return it->isStored() && it->key == addition.place->key; };
    const auto isCap = [&](const Comparison& test, bool) {
      const auto caps = [&](const Value& size, const Value& most) {
        return std::ranges::any_of(size.origins.places(), isIt) && most.least() > 1.0;
      };
      return test.comparesSize() && (caps(test.left, test.right) || caps(test.right, test.left));
    };
    return findGuardAbove(type_, addition, isCap);
  }

  void addAddition(Collection& collection, const Step& step, Location at) const {
    // A test of the collection itself is a cap, or finds the row before it makes one.
    const auto isIt = [&](const Place* it) {
      return it->isStored() && !it->key.empty() && it->sharesKeyWith(*step.place);
    };
    const auto consultsIt = [&](const Guard& guard) {
      return guard.anyTest([&](const Comparison& test, bool) {
        return (std::ranges::any_of(test.left.origins.places(), isIt) ||
                std::ranges::any_of(test.right.origins.places(), isIt)) &&
               (test.operation != "==" || test.right.isNothing() || test.right.has(Atom::Kind::Number));
      });
    };
    if (std::ranges::none_of(waysTo(step), [&](const Occurrence& way) {
          return way.entry->role != Role::StartUp && !runsOnce(way) && !findGuard(way.path, consultsIt);
        }))
      return;
    collection.additions.push_back(&step);
    collection.addedAt = collection.addedAt ? collection.addedAt : at;
  }

  void addInsert(Collection& rows, const Table& table, const Judged& statement) const {
    const sql::Statement insert = sql::parse(statement.text).at(0);
    if (insert.copiesRows || statement.form == SqlCall::Form::Migration)
      return;
    for (const Step* step : statement.steps) {
      const Key key = keyOfRow(type_, insert, table, *step);
      const size_t before = rows.additions.size();
      if (key != Key::Repeats)
        addAddition(rows, *step, statement.at);
      if (rows.additions.size() > before && (before == 0 || key == Key::Fresh))
        rows.doubt = key == Key::Callers ? "callers choose its keys" : "";
    }
  }

  void addDelete(Collection& rows, const Table& table, const Judged& statement, bool drops) const {
    if (statement.changesSchema() && !drops)
      return;
    const std::vector<sql::Token> tokens = sql::tokenize(statement.text);
    const std::vector<sql::Select> selects = sql::selectsIn(tokens);
    if (!drops && (statement.verb != sql::Verb::Delete || statement.hasHoles || selects.empty()))
      return lower(rows, statement.hasHoles ? Growth::Unknown : Growth::Trimmed, statement.at);
    const std::vector<sql::Test> tests = drops ? std::vector<sql::Test>() : selects[0].tests;
    const auto range = std::ranges::find(tests, sql::Test::Form::Range, &sql::Test::form);
    for (const Step* step : statement.steps) {
      const std::optional<double> age = range == tests.end() ? std::nullopt : ageIn(*range, *step);
      const std::optional<double> left =
          selects.size() < 2 ? std::nullopt : rowsLeftBy(type_, selects, *step);
      const bool keepsLong = age >= day || left >= manyItems;
      if (keepsLong && rows.growth > Growth::KeptLong)
        rows.kept =
            age >= day ? concat("after ", describeDuration(*age)) : concat("past ", formatAmount(*left));
      if (std::ranges::any_of(tests, [](const sql::Test& it) { return it.form != sql::Test::Form::Equal; }) ||
          selects.size() > 1)
        lower(rows, keepsLong ? Growth::KeptLong : Growth::Trimmed, statement.at);
      // A full-text index is kept for a large body of text, whose entries requests replace one by one.
      else if (!table.isVirtual || tests.empty() || isByItself(*step))
        addRemoval(rows, *step, statement.at, step->query->call->bindings, tests.empty());
    }
  }

  /// A removal bounds a collection unless all it does is to take out what a caller names.
  void addRemoval(Collection& collection, const Step& step, Location at, std::span<const Value> keys,
                  bool isWipe) const {
    std::vector<const Step*> reads;
    std::ranges::copy_if(isWipe ? type_.steps(Effect::Read) : Steps(), std::back_inserter(reads),
                         [&](const Step* it) { return it->place->key == step.place->key; });
    const bool isNamedByCaller = !keys.empty() && std::ranges::all_of(keys, [](const Value& it) {
      return it.constant()
                 ? !it.has(Atom::Kind::Object) && !it.origins.hasAny({Source::Stored, Source::Field})
                 : !it.origins.hasAny({Source::Stored, Source::Field, Source::Clock});
    }) && std::ranges::any_of(keys, [](const Value& it) { return it.origins.has(Source::Input); });
    for (const Occurrence& way : waysTo(step)) {
      if (runsOnce(way))
        continue;
      if ((!isWipe && !isNamedByCaller) || runsByItself(type_, way) ||
          (runsWith(way, collection.additions) && !(isWipe && isAddedToElsewhere(collection, *way.entry))) ||
          (isWipe && reaches(stepsBefore(way.path), {{Effect::Read}, [&](const Step& it) {
                                                       return std::ranges::count(reads, &it) > 0;
                                                     }})))
        return lower(collection, Growth::Trimmed, at);
      if (!isWipe && collection.growth == Growth::Grows) {
        collection.removedAt = at;
        collection.doubt = concat("callers can delete its ", collection.unit(), "s");
      }
    }
  }

  bool isAddedToElsewhere(const Collection& collection, const EntryPoint& entry) const {
    return std::ranges::any_of(collection.additions, [&](const Step* addition) {
      return std::ranges::count(waysTo(*addition), &entry, &Occurrence::entry) == 0;
    });
  }

  Collection finished(Collection collection) const {
    for (const Step* addition : collection.additions)
      if (const Guard* cap = collection.growth == Growth::Grows ? capOn(*addition) : nullptr)
        lower(collection, Growth::Trimmed, cap->at);
    if (expiry_ && collection.growth != Growth::Bounded)
      lower(collection, Growth::Trimmed, expiry_->at);
    if (collection.doubt.empty() && type_.isPartlyOutOfView())
      collection.doubt = "code that was not analysed may trim it";
    return collection;
  }

  const DurableClass& type_;
  const Model& model_;
  /// The object deletes all its data by itself.
  const Step* expiry_ = nullptr;
};

} // namespace

std::string Collection::doubtFor(const Heat& heat) const {
  if (!doubt.empty())
    return doubt;
  if (isEdited && growth == Growth::Grows && !heat.period)
    return "its rows are records that callers edit, and not a log";
  return waitsForModelOrContainer(heat) ? "each run also waits for a model or a container" : "";
}

std::string Collection::describe() const {
  std::string text = name;
  std::ranges::replace(text, wildcard, '*');
  return concat(isTable ? "" : "the keys ", ticked(text));
}

const std::vector<Collection>& collectionsOf(const DurableClass& type) {
  return type.cached<std::vector<Collection>>("", [&] {
    const Survey survey(type);
    std::vector<Collection> all;
    for (const Table& table : Model::of(type).tables()) {
      type.effort().spend(Model::of(type).statements().size());
      all.push_back(survey.ofTable(table));
    }
    std::ranges::move(survey.ofKeys(), std::back_inserter(all));
    return all;
  });
}

const Collection* collectionOf(const DurableClass& type, const Table& table) {
  return &collectionsOf(type).at(&table - Model::of(type).tables().data());
}

std::vector<const Collection*> collectionsListedBy(const DurableClass& type, const Step& read) {
  if (read.name != "list" || read.query)
    return {};
  const Value options = read.argument(0);
  const Atom* record = options.count == 1 ? options.find(Atom::Kind::Object) : nullptr;
  if (!options.isNothing() && (!record || options.open || !record->object->elements.isUnset()))
    return {};
  for (const Slot& slot : record ? std::span(record->object->slots) : std::span<Slot>())
    if (isOneOf(slot.name, {"limit", "start", "startAfter", "end"}) && !slot.value.isNothing())
      return {};
  const Value* given = options.option("prefix");
  if (given && (given->count != 1 || given->open || !given->has(Atom::Kind::String)))
    return {};
  const std::string_view prefix = given ? given->string() : "";
  std::vector<const Collection*> listed;
  for (const Collection& keys : collectionsOf(type))
    if (!keys.isTable && keys.name.starts_with(prefix) && keys.name.size() > prefix.size())
      listed.push_back(&keys);
  return listed;
}

const Collection* collectionListedBy(const DurableClass& type, const Step& read) {
  for (const Collection* keys : collectionsListedBy(type, read))
    if (keys->growth == Growth::Grows)
      return keys;
  return nullptr;
}

} // namespace durable::storage
