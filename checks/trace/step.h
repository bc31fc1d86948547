#pragma once

#include "checks/trace/effort.h"
#include "checks/trace/term.h"

namespace durable {

struct Query;

enum class Effect : uint8_t {
  // The shape of the flow.
  Join,
  Branch, // value: the condition
  Loop,
  Return, // value; arguments: the same, with its promises
  Throw,
  /// An `await` that may reject, and at which another event can enter the object.
  Await, // value: the promise
  /// The paths from here are the ones on which that `await` rejects.
  Reject, // value: the promise
  Call,   // callee, arguments
  // The object's storage.
  Read,   // place
  Write,  // place, value
  Delete, // place
  Wipe,
  Arm,    // value: the time; name: a framework's callback; arguments: its payload; target: a cron
  Disarm, //
  /// `setAlarm` behind a proxy's trap. Another object may keep the alarm, and deliver the wake as a call.
  RelayedArm, // value: the time
  // Waiting.
  Remote,  // name: the method; target: the binding or package; place, value, filter: rows in D1
  Sleep,   // value: milliseconds
  Promise, // callee: the executor
  /// Waiting for a request's body, which lets other events in as a remote operation does.
  ReadBody,
  WaitUntil, // value
  /// Work that a framework stores and recovers.
  Recovered,
  // Timers.
  Interval,     // value: milliseconds; callee
  Timeout,      // the same
  ClearTimer,   // value: the handle; name: the property it was read from
  LibraryTimer, // target, name: the library object that owns it
  // Memory.
  Assign, // place, value: a field, or a property of something read from storage
  Recall, // place, value: a field or module variable that can change; name: the member taken from its record
  // Sockets and stubs.
  AcceptSocket,
  AcceptHibernatable, // value: the socket
  /// `send` or `close` on something out of view.
  Send, // value: the message
  /// `serializeAttachment` of an attachment that was read and added to.
  ExtendAttachment, // value
  /// A connection to another server.
  OpenSocket,
  MakeStub, // target
  Dispose,  // value
  /// `super.name()` reaches a framework or a base out of view.
  Inherit,
  /// The storage or the object itself goes to code out of view, or code did not parse.
  Escape, // name: "this" or "storage"

  Count,
};
using Effects = EnumSet<Effect, uint64_t>;

constexpr Effects flowEffects{Effect::Join,  Effect::Branch, Effect::Loop,  Effect::Return,
                              Effect::Throw, Effect::Await,  Effect::Reject};
constexpr Effects durableWrites{Effect::Write, Effect::Delete, Effect::Wipe};
constexpr Effects stateChanges = durableWrites | Effects{Effect::Assign};
constexpr Effects waits{Effect::Remote, Effect::Sleep};

/// When a step runs, relative to the function that it is in.
enum class Timing : uint8_t {
  Inline,
  Awaited,
  Returned,
  /// A `blockConcurrencyWhile` callback.
  Gate,
  /// Its promise went somewhere that was not followed, so it may or may not be waited for.
  Held,
  // Detached.
  Floating,
  WaitUntil,
  /// A timer's callback.
  Timer,
  /// A closure left for other code to call: a listener, a route, a tool.
  Handler,
};

enum class Trait : uint8_t {
  /// Its promise is awaited together with others.
  Concurrent,
  Raced,
  /// The value that it settles with is thrown away.
  ResultUnused,
  Recursive,
  /// A call of the callback that a `.then` was given. Its value is the promise before it.
  Continuation,
  /// Its trace stands for other calls with like callbacks too, so it may take branches that this one cannot.
  SharesCallbacks,
  /// Its callee was traced without the data that it is given, once for all such calls.
  SharesTrace,
  /// A callback that waits its turn behind a promise in a field, or that code out of view runs, as a lock
  /// does.
  MayTakeTurns,
  /// A callback during which a framework keeps the object from being evicted.
  KeptAlive,
  /// A method of an `RpcTarget`, which whoever holds the target may call.
  RpcMethod,
  /// A read, or a call, whose result is only spread into an object.
  Spread,
  /// A call through `super`.
  ToBase,
  /// A call into a network package that counts only once something waits for it.
  Tentative,
  /// A closure given to code out of view, or a call that only returns such a one. It is taken to run here
  /// only once something waits for it.
  Assumed,
  /// A tentative or assumed step whose function returns it.
  HandedBack,
  // Reject.
  /// What is awaited is out of view.
  OfUnresolved,
  /// Stands for any throw, so that a `catch` with no other way in is still reached.
  Speculative,
  // Storage.
  UsesSql,
  /// A statement on a table, as against the use of a key.
  OnRows,
  /// It adds a record rather than replacing one.
  Appends,
  /// A `DELETE` with no `WHERE`; or what empties a collection in place, and the read that it makes for that.
  EveryRow,
  /// A statement on the rows on one side of a limit, such as those that are too old.
  RowsPastLimit,
  /// A read that stops at a limit, and so may leave rows.
  Limited,
  /// A read of a list, of which only the first few elements are then taken.
  Sliced,
  /// A change of schema that throws if it was made before.
  OnlyOnce,
  /// The statement's text is not known, or the code did not parse, so it may do anything.
  Unclear,
  // Arm.
  Scheduled,
  Recurring,
  Deduplicated,
  /// Its callback is a method of the object, as against one that the scheduler was given.
  CallsMethod,
  /// A scheduler that takes a delay in seconds is given a time since the epoch.
  EpochAsDelay,
  // Remote.
  ToObject,
  /// It gives a `Response`, so it can also fail without rejecting.
  Fetches,
  /// It reads or deletes the rows of its place, and so does not write them.
  Selects,
  Deletes,
  ModelWithTools,
  ContainerMonitor,
  // Timers and promises.
  /// Code out of view may hold the handle.
  HandleEscapes,
  HandleDropped,
  /// The handle is kept with others in a collection, so a new one displaces none.
  HandleInCollection,
  /// `AbortSignal.timeout`, which nothing can clear.
  Unclearable,
  NeverSettles,
  /// The `waitUntil` of the platform, as against a method of that name on something unknown.
  OfPlatform,
  // Assign.
  /// It changes what a field holds, rather than which value it holds.
  Mutates,
  /// It puts an empty collection in the field, which later steps may fill.
  Empties,
  /// It pushes onto a list, or adds under a key that is new each time.
  Lengthens,
  /// It adds a key to a set.
  AddsKey,
  /// The object whose field it sets was made by this event.
  OnShortLived,
  /// The object whose field it sets serves a client for as long as its socket is open.
  OnSession,
  /// The `Join` that a `try` begins with. Its place is that of the `catch`.
  Try,
  /// The return at a function's end, which is not written out.
  Implied,

  Count,
};
using Traits = EnumSet<Trait, uint64_t>;

/// A condition that a step depends on. Guards form a list, innermost first.
struct Guard {
  enum class Form : uint8_t {
    /// The step is inside the branch.
    Enclosing,
    /// The step comes after a branch that leaves.
    EarlyExit,
    /// The same, but the branch leaves only sometimes, or was itself conditional.
    PossibleExit,
  };

  Value condition;
  bool holds;
  Form form;
  Location at;
  const Step* branch;
  const Guard* outer;
  /// The origins of this condition and all outer ones.
  [[no_unique_address]] Origins all;
  /// How many constructs enclose the place that the exit leads to.
  uint16_t exitDepth = 0;
  /// It stands for a check that a callee has made, and only `findCheck` sees it.
  bool isRepeated = false;

  /// With `&&` and `||`, not all of its tests need hold.
  bool anyTest(const TestFilter& wanted) const { return anyTestIn(condition, holds, wanted); }
  bool testsFailure() const { return condition.term && condition.term->kind == Term::Kind::Failure; }
  /// The step runs only after something threw.
  bool isCatch() const { return holds && testsFailure(); }
};

struct Loop {
  enum class Form : uint8_t { While, Each, Stream };

  Form form;
  Location at;
  const Loop* outer;
  /// The test, or the collection.
  Value subject;
  /// The most rounds that it is known to make.
  std::optional<double> bound;
  const Step* head = nullptr;
  bool leavesEarly = false;
  /// Where the source of its rounds begins. A variable that is declared earlier lasts from one to the next.
  uint32_t roundBegins = at.span.begin;
};

/// One thing that a function does. The steps of a call form its control-flow graph.
struct Step {
  Effect effect;
  Timing timing = Timing::Inline;
  /// The function returns, or throws, straight after this step.
  bool returnsAfter = false;
  bool throwsAfter = false;
  /// Its position among its function's steps, which are in the order of execution.
  uint32_t index = 0;
  Traits traits;
  Location at;
  /// The `await`, `return`, `waitUntil` or statement that takes its promise.
  Location consumer;
  Activation* owner = nullptr;
  Activation* callee = nullptr;
  const Guard* guards = nullptr;
  const Loop* loop = nullptr;
  /// The loop that waits for it in each round. Not `loop` if its promise is collected and awaited later.
  const Loop* waitingLoop = nullptr;
  const Place* place = nullptr;
  std::string_view name;
  std::string_view target;
  Value value;
  std::span<const Value> arguments;
  /// The columns by which a statement chooses its rows.
  Places filter;
  const Query* query = nullptr;

  /// Which way a condition, or an `await`, must go.
  enum class Outcome : uint8_t { Any, Holds, Fails };
  struct Edge {
    const Step* to;
    const Edge* next;
    Outcome outcome;
  };
  const Edge* successors = nullptr;

  bool is(Effect wanted) const { return effect == wanted; }
  bool has(Trait trait) const { return traits.has(trait); }
  /// Its effect, except that a statement in a remote database is the read, write or delete that it makes
  /// there.
  Effect access() const {
    return !is(Effect::Remote) || !place ? effect
           : has(Trait::Selects)         ? Effect::Read
           : has(Trait::Deletes)         ? Effect::Delete
                                         : Effect::Write;
  }
  bool isDetached() const { return timing >= Timing::Floating && timing != Timing::Handler; }
  /// Its function does not finish before it has.
  bool isWaitedFor() const { return timing <= Timing::Gate; }
  /// It starts as part of the same event, waited for or not.
  bool startsNow() const { return timing < Timing::Timer; }
  bool isIn(const Loop& wanted) const;
  bool isInCatch() const;
  /// It puts something in a field that later events see.
  bool keepsInField() const { return place && !place->isStored() && !has(Trait::OnShortLived); }
  /// It puts a promise in a field, as a lock does, which changes none of the object's data.
  bool keepsPromise() const { return is(Effect::Assign) && value.has(Atom::Kind::Pending); }
  /// Its own effect and whatever its callee may do.
  Effects reach() const;
  Value argument(size_t position) const {
    return position < arguments.size() ? arguments[position] : Value();
  }

  template <typename Predicate>
  const Guard* findGuard(Predicate predicate) const {
    for (const Guard* guard = guards; guard; guard = guard->outer)
      if (!guard->isRepeated && predicate(*guard))
        return guard;
    return nullptr;
  }
};

/// A place where the trace stops short of code that may matter.
struct Gap {
  Location at;
  /// "`./jobs` was not read: no such file exists".
  std::string cause;
  std::string remedy;
};

/// One function, traced with particular arguments. Calls with like arguments share one.
struct Activation {
  const ir::Function* function;
  const ir::Module* module;
  /// Its class's.
  Effort* effort;
  std::pmr::vector<Step*> steps;
  Value result;
  /// Everything that it or its callees may do, now or later.
  Effects effects;
  /// The guards that come before any `return`, and so are checks that throw.
  const Guard* checks = nullptr;
  bool returnsPromise = false;
  /// It returns a step that is handed back.
  bool handsBack = false;
  bool mayReject = false;
  bool inProgress = false;
  /// It makes closures that are traced later, so `effects` is complete only once the class is.
  bool leavesClosures = false;
  /// It, or a function that it calls, aborts a controller.
  bool aborts = false;
  /// The same for calling a promise's `resolve` or `reject`.
  bool settles = false;
  /// The same for calling code out of view.
  bool callsOut = false;

  std::string_view name() const { return function ? function->name : std::string_view(); }
  Location location() const { return module->at(function->nameSpan); }
};

/// The step that a promise, or a chain of calls on a network client, stands for.
Step* promisedStep(const Atom& atom);
bool isPromise(const Atom& atom);

inline Effects Step::reach() const {
  return callee ? callee->effects | Effects{effect} : Effects{effect};
}

} // namespace durable
