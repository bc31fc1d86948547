#pragma once

#include "checks/trace/query.h"
#include "checks/trace/tracer.h"

/// What code that is not read does: the language's library, the platform, frameworks and known packages.
namespace durable::sql {
struct Statement;
} // namespace durable::sql

namespace durable::models {

// globals.cpp
Value callGlobal(Tracer& tracer, const Atom& callee, const CallSite& site);
Value sleep(Tracer& tracer, const CallSite& site);
/// The times in the value as `Date` objects, or else as numbers.
Value asDates(Values& values, Value times, bool areDates = true);
/// The milliseconds of a date, which are known to be a timestamp even if the date is not known.
Value epochOf(Values& values, const Value& date);
bool isEpoch(const Value& value);

// promises.cpp
Value withRejectionsHandled(Values& values, const Value& promise);
Value newPromise(Tracer& tracer, const CallSite& site);
Value settle(Tracer& tracer, const Atom& resolver, const CallSite& site);
Value combinePromises(Tracer& tracer, std::string_view combinator, const CallSite& site);
/// `then`, `catch` and `finally`.
Value chainPromise(Tracer& tracer, const CallSite& site);
Value waitUntil(Tracer& tracer, const CallSite& site, Traits traits = {Trait::OfPlatform});

// data_methods.cpp
/// A method of an array, a map, a date or a function. Nothing if the name is none of theirs.
std::optional<Value> callDataMethod(Tracer& tracer, const CallSite& site);
/// Runs the callback for each element, as an array method of the site's name does.
Value iterate(Tracer& tracer, const CallSite& site);
/// `addEventListener`, a router's `post`: the closure it is given runs on a later event.
bool registersCallback(std::string_view method);

// lists.cpp
/// The methods by which SQL is put together or taken apart, such as `join`. Nothing for any other call.
std::optional<Value> callTextMethod(Tracer& tracer, const CallSite& site);
/// The result of a method, with what the call says about the length of lists.
Value measured(Tracer& tracer, const CallSite& site, Value result);
/// `Array(n)`, `Array.from({ length })` and a package's `chunk`.
std::optional<Value> makeSizedList(Tracer& tracer, const Atom& callee, const CallSite& site);
/// The argument that `...list` gives.
Value spreadOf(Values& values, const Value& list);
void noteYield(Tracer& tracer, const Value& value);
/// The change that was just made there makes a collection longer.
void noteLengthening(Tracer& tracer, Location at);
/// The same, if it was made under a key that is new.
void noteKey(Tracer& tracer, const Value& key, Location at);

// drizzle.cpp
/// Drizzle's tables, columns, operators and migrator. Nothing for any other call.
std::optional<Value> callDrizzle(Tracer& tracer, const Atom& callee, const CallSite& site);
/// A method of a column's or an index's definition.
std::optional<Value> refineDefinition(Tracer& tracer, const CallSite& site);
std::optional<Value> builderTemplate(Tracer& tracer, const Value& tag, std::span<const Value> pieces,
                                     const CallSite& site);
/// The name of a `sqliteTable`, or nothing.
std::string_view nameOfTable(const Value& table);
/// What `select(fields)` selects.
std::string_view selectedBy(Tracer& tracer, const CallSite& site);
/// Brings the SQL of a builder's statement up to date with one more call of its chain.
void extendQuery(Tracer& tracer, Step& statement, const Atom& callee, const CallSite& site);

// platform.cpp
bool isPlatformMethod(const Value& value);
Value platformMember(Tracer& tracer, const Atom& object, std::string_view name, Location at);
Value callPlatform(Tracer& tracer, const Atom& callee, const CallSite& site);
/// The function with `this` bound, as by `bind`.
Value withReceiver(Tracer& tracer, const Value& function, const Value& self);
/// A socket's tags or attachment, which outlast hibernation as storage does.
Value readFromSocket(Tracer& tracer, const CallSite& site);
Step& addRemote(Tracer& tracer, const CallSite& site, std::string_view target);
Value makeStub(Tracer& tracer, std::string_view binding, const CallSite& site);

// rows.cpp
/// The row that a statement writes, with a property for each column.
Value rowOf(Tracer& tracer, const sql::Statement& statement, std::span<const Value> parameters);
/// A query builder's table, by the name that it has in SQL.
std::string_view tableOf(const CallSite& site);
/// Gives the step the statement's `WHERE` and `LIMIT`.
void chooseRows(Tracer& tracer, Step& step, const sql::Statement& statement);
/// The same for a builder's `where`.
void chooseRows(Tracer& tracer, Step& step, const CallSite& site);
/// Gives a call to D1 the table and the rows of its statement. The result is what it answers with.
Value runRemoteStatement(Tracer& tracer, const Term& prepared, Step& call);
/// The same for one call in the chain of a query builder on a remote database.
Value buildRemoteStatement(Tracer& tracer, const Step* before, Step& call, const CallSite& site);

// storage.cpp
Value callStorage(Tracer& tracer, const Atom& callee, const CallSite& site);
Value callQueryBuilder(Tracer& tracer, const Atom& callee, const CallSite& site);
/// The first argument is the statement, the rest its parameters.
Value runSql(Tracer& tracer, const CallSite& site, SqlCall::Form form = SqlCall::Form::Exec);
/// A script that a library runs once on each object. `order` is its time or number.
void runMigration(Tracer& tracer, const Value& script, std::string_view name, double order, Location at);
/// SQL that is out of view may run here, and change the schema.
void noteUnseenSql(Tracer& tracer, Location at);
/// `new SQLSchemaMigrations({ migrations })`.
Value runListedMigrations(Tracer& tracer, const Atom& callee, const CallSite& site);
Step& addWrite(Tracer& tracer, std::string_view key, const Value& value, Location at);
Value storedValue(Tracer& tracer, std::string_view key);
/// Records `log.append(wakeEvent)` on something out of view as the write that it is.
void noteAppend(Tracer& tracer, const CallSite& site);

// libraries.cpp
Value callPackage(Tracer& tracer, const Atom& callee, const CallSite& site);
Value callClient(Tracer& tracer, const Atom& client, const CallSite& site);
std::optional<Value> frameworkMember(Tracer& tracer, const ClassValue& type, std::string_view name,
                                     Location at);
Value callFramework(Tracer& tracer, const Atom& callee, const CallSite& site);

} // namespace durable::models
