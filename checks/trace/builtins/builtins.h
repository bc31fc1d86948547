#pragma once

#include "checks/trace/tracer.h"

/// What code that is not read does: the language's library, the platform, frameworks and known packages.
namespace durable::models {

// globals.cpp
Value callGlobal(Tracer& tracer, const Atom& callee, const CallSite& site);
Value sleep(Tracer& tracer, const CallSite& site);
/// The times in the value as `Date` objects, or else as numbers.
Value asDates(Values& values, const Value& times, bool areDates = true);

// promises.cpp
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

// platform.cpp
Value platformMember(Tracer& tracer, const Atom& object, std::string_view name, Location at);
Value callPlatform(Tracer& tracer, const Atom& callee, const CallSite& site);
/// The function with `this` bound, as by `bind`.
Value withReceiver(Tracer& tracer, const Value& function, const Value& self);
/// A socket's tags or attachment, which outlast hibernation as storage does.
Value readFromSocket(Tracer& tracer, const CallSite& site);
Step& addRemote(Tracer& tracer, const CallSite& site, std::string_view target);
Value makeStub(Tracer& tracer, std::string_view binding, const CallSite& site);

// storage.cpp
Value callStorage(Tracer& tracer, const Atom& callee, const CallSite& site);
Value callQueryBuilder(Tracer& tracer, const Atom& callee, const CallSite& site);
/// Gives a call to D1 the row that its statement writes, if it writes one.
void noteRemoteWrite(Tracer& tracer, const Term& statement, Step& call);
/// The first argument is the statement, the rest its parameters.
Value runSql(Tracer& tracer, const CallSite& site);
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
