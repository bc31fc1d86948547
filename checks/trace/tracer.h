#pragma once

#include "checks/trace/barrel.h"
#include "checks/trace/flow.h"
#include "checks/trace/member_index.h"
#include "checks/trace/values.h"
#include "parsers/sql/statements.h"

#include <deque>
#include <map>
#include <set>

namespace durable {

class Resolver;
namespace config {
struct Value;
} // namespace config

/// What the Wrangler configs say about `env`.
struct BindingNames {
  std::set<std::string, std::less<>> objects;
  std::set<std::string, std::less<>> versions;
  /// The settings' `remote-packages`.
  std::vector<std::string> remotePackages;
};

/// A call whose arguments have been evaluated.
struct CallSite {
  Location at;
  /// The method's or the function's name, as written.
  std::string_view name;
  Value receiver;
  std::span<const Value> arguments;
  /// Null for a call that the source does not spell out.
  const ir::Node* node = nullptr;

  Value argument(size_t position) const {
    return position < arguments.size() ? arguments[position] : Values::nothing();
  }
  bool isNew() const { return node && node->kind == ir::Kind::New; }
};

/// Evaluates one class's code on abstract values, and records what each call does as an `Activation`.
/// A variable or field that is assigned more than once holds everything it has been given, so branches
/// need no copies of the state.
class Tracer {
public:
  Tracer(Resolver& resolver, const BindingNames& bindings);

  // Finding a class.
  /// Unset if the module certainly has no such export.
  Value exported(const ir::Module& module, std::string_view name);
  Value valueOf(const ir::Module& module, const ir::Variable& variable);
  /// Evaluates an expression outside any call: what its function's variables hold is not known.
  Value valueOf(const ir::Module& module, const ir::Node& expression);
  /// The class that the value is, or that a framework's export stands for.
  const ClassValue* classOf(const Value& value, const ir::Module& user);

  /// What stands for the script's own handlers, so that they are traced as a class is.
  const ClassValue& workerIn(const ir::Module& script);

  // Tracing it.
  /// Makes the object and runs its constructor, then each of the hooks.
  Activation& startUp(const ClassValue& type, const std::vector<std::string_view>& hooks);
  /// Null if the class has no such method.
  Activation* enter(std::string_view name);
  struct Route {
    /// Empty for a `fetch` handler.
    std::string_view path;
    Activation* code;
  };
  /// The `fetch` handlers and the routes of a plain Worker's script.
  std::vector<Route> enterWorker();
  /// A static field, such as a framework's `options`.
  Value staticField(const ClassValue& type, std::string_view name);
  /// Traces the closures left for later and completes the summaries. Call after `enter`.
  void finish();
  /// Frees what only tracing needs. The activations stay, but nothing more can be evaluated.
  void close();
  /// The callbacks that were given to a scheduler by name.
  const std::set<std::string_view>& scheduledNames() const { return scheduledNames_; }
  /// Where start-up puts a function in a field of the object.
  const std::vector<const Step*>& functionsPutInFields() const { return functionsPutInFields_; }
  /// The callbacks that a framework's part was given by name. `enter` prefers them to methods.
  const std::map<std::string_view, Closure*>& namedCallbacks() const { return namedCallbacks_; }
  /// The limit that cut the trace short, if one did.
  std::string_view exceededLimit() const { return exceededLimit_; }
  const std::vector<Gap>& gaps() const { return gaps_; }
  const std::set<const ir::Module*>& modulesUsed() const { return modulesUsed_; }
  Effort& effort() { return effort_; }

  // For the models of the language, the platform and the frameworks.
  Values& values() { return values_; }
  Arena& arena() { return arena_; }
  Flow& flow() const { return *scope_.flow; }
  const ir::Module& module() const { return *scope_.frame->module; }
  bool isAtModuleLevel() const { return scope_.flow->activation().function == nullptr; }
  /// The object whose class is traced. Null until it is made.
  Object* self() const { return self_; }
  const BindingNames& bindings() const { return bindings_; }
  Object& newObject(Object::Shape shape);
  void noteScheduled(std::string_view method) { scheduledNames_.insert(method); }
  /// The columns of each table that a statement traced so far has created.
  std::map<std::string, std::vector<sql::Column>>& tables() { return tables_; }
  void noteCallbacks(const Value& byName);
  /// A model may call these, also the ones that a module has made.
  void leaveTools(const Value& tools);
  /// The `RpcTarget` in the value serves a client for as long as its socket is open.
  void noteSession(const Value& target);
  /// False if the object's method only logs.
  bool acts(std::string_view method);

  /// The value, as given only if the current point is reached.
  Value givenHere(const Value& value);
  Value member(const Value& object, std::string_view name, Location at);
  void assignMember(const Value& object, std::string_view name, const Value& value, Location at);
  Value invoke(const Value& callee, const CallSite& site);
  /// Calls a callback as the platform would. With `asPromise` the call is a promise even if the callback
  /// is not async.
  Value callBack(const Value& callback, std::initializer_list<Value> arguments, Location at,
                 bool asPromise = false);
  /// Traces the callback once the current entry point is done, when the variables it reads are all set.
  void callLater(Step& step, const Value& callback);
  Value callUnresolved(const CallSite& site);
  Value required(std::string_view specifier) { return imported(module(), specifier, "*"); }
  /// Adds a step that is a promise, held until something takes it or drops it.
  Value startPromise(Step& step, const Value& result);
  /// Hands the promises in the value to an `await`, a `return` or a `waitUntil`.
  void consume(const Value& promise, Timing timing, Location at);
  /// Marks the promises in a value that is dropped, or kept for another event, as floating.
  void letGo(const Value& value, Location at);
  Value await(const Value& promise, Location at);
  void noteEmptying(const Value& collection, Location at);
  /// Records a change to what `holder` refers to, if that is a field or came from storage.
  void noteMutation(const Value& holder, std::string_view property, const Value& value, Location at);
  /// Where the variable's value is kept. Null if the expression is not a variable.
  Value* variableNamedBy(const ir::Node& name);
  /// Marks the list that `target` names as having grown, or with another mark.
  void markExtended(const ir::Node& target, Source mark = Source::Extended);
  void escape(const Value& value, Location at);

private:
  struct Scope {
    Frame* frame = nullptr;
    Flow* flow = nullptr;
    /// Its callers' promises that this call waits for.
    Value adopted;
  };
  struct Later {
    Step* step;
    Closure* closure;
  };
  struct Made {
    Closure* closure;
    Activation* creator;
    const Guard* guards;
    bool isRpcMethod = false;
  };
  /// Nobody looks at the steps of a plain call that only computes, so they are not kept.
  enum class Need : uint8_t { Steps, Result };
  struct Activated {
    /// Null past a limit.
    Activation* code = nullptr;
    /// It was traced without the data in its arguments.
    bool isWidened = false;
  };
  struct Running {
    Activation* activation;
    size_t shape;
  };
  struct FunctionRecord {
    /// The expressions evaluated for it so far, its callees' included.
    size_t cost = 0;
    /// Those of its dearest call.
    size_t dearest = 0;
    bool leavesClosures = false;
    Effects effects;
  };
  struct FieldRecord {
    /// Only the constructor or an initialiser sets it.
    bool settled = true;
    bool mutated = false;
    bool declared = false;
    bool persisted = false;
    /// The methods that may put an object in it.
    std::vector<std::pair<const ir::Function*, const ClassValue*>> fillers;
  };

  // tracer.cpp
  Value inScratchFlow(Frame& frame, const std::function<Value()>& work);
  bool withinLimits();
  void addGap(Location at, std::string cause, std::string remedy);
  const Step* markPoint();
  /// What a caller that is out of view gives to the function.
  std::vector<Value> inputsOf(const ir::Function& function);
  void repeatChecks(const Activation& callee, Location at);
  Activation* enterClosure(const Value& callee, std::span<const Value> arguments);
  void summarize();
  static void confirm(Step& step);
  static void confirmHandedBack(Activation& code);

  // left_closures.cpp
  void traceLeftClosures();
  void leaveMethods(Object& object, Activation& creator,
                    const std::function<bool(const ir::Member&)>& isLeft);
  void leaveTimerMethods();
  void leaveTargetMethods();

  // evaluation/names.cpp
  Frame& frameOf(const ir::Module& module);
  Value* slotOf(const ir::Variable& variable, Frame** owner);
  Value lookUp(const ir::Node& name);
  Value recallIfShared(const Value& value, Location at);
  void noteWriteToShared(const ir::Node& member, const Value& value, Location at);
  Value read(const ir::Variable& variable, Frame& frame);
  void write(const ir::Node& name, const Value& value, bool declares);
  Value imported(const ir::Module& importer, std::string_view specifier, std::string_view name);
  Value findExport(const ir::Module& module, std::string_view name, std::set<const ir::Module*>& seen);
  Value forced(const Value& value);
  Value dataOf(const config::Value& json);

  // evaluation/expressions.cpp
  Value evaluate(const ir::Node& node);
  Value condition(const ir::Node& node);
  Value logical(const ir::Node& node, bool asCondition);
  Value conditional(const ir::Node& node);
  Value unary(const ir::Node& node);
  Value assignment(const ir::Node& node);
  Value arrayLiteral(const ir::Node& node);
  Value objectLiteral(const ir::Node& node);
  void spreadInto(Value& target, const Value& source);
  Value closureOf(const ir::Function& function, Frame& frame);
  void bind(const ir::Node& pattern, const Value& value, bool declares, Location at);
  Value orDefault(const Value& value, const Value& fallback);
  Location here(const ir::Node& node) const { return module().at(node.span); }

  // evaluation/statements.cpp
  void execute(const ir::Node* statement);
  void discard(const ir::Node& expression);
  void returnValue(Value value, Location at);
  void whileLoop(const ir::Node& node);
  void forEachLoop(const ir::Node& node);
  void switchStatement(const ir::Node& node);
  void tryStatement(const ir::Node& node);

  // evaluation/members.cpp
  Value memberOfAtom(const Atom& atom, std::string_view name, Location at);
  Value memberOfRecord(Object& object, std::string_view name, Location at);
  Value memberOfInstance(Object& object, std::string_view name, Location at);
  Value memberOfClass(const ClassValue& type, std::string_view name, Location at);
  Value method(const ClassValue::Found& found, const Value& self, Location at);
  Value field(Object& object, std::string_view name, FieldRecord& record, Location at);
  Value indexed(const Value& object, const Value& key, Location at);
  using Constants = std::vector<std::pair<size_t, const ir::Node*>>;
  const Constants& constantsIn(const ir::Class& definition);
  Value methodsNamedInStrings(Object& object, Location at);
  FieldRecord& fieldRecord(const ClassValue& type, std::string_view name);
  void assignField(Object& object, std::string_view name, const Value& value, Location at);
  const Place& placeOf(const Object& object, std::string_view field);
  const Place& socketProperty(std::string_view name);

  // evaluation/classes.cpp
  Value defineClass(const ir::Class& definition);
  Value instantiate(const ClassValue& type, const CallSite& site);
  void construct(const ClassValue* type, const Value& self, const CallSite& site);
  void initializeFields(const ClassValue& type, const Value& self, Location at);
  Value superMember(std::string_view name, Location at);

  // evaluation/calls.cpp
  Value call(const ir::Node& node);
  Value taggedTemplate(const ir::Node& node);
  std::span<Value> argumentsOf(const ir::Node& call, bool lazily);
  Value invokeAtom(const Atom& callee, const CallSite& site);
  Value invokeClosure(Closure& closure, const CallSite& site, bool asPromise);
  Activated activate(Closure& closure, std::span<const Value> given, Need need = Need::Steps);
  Activation& run(const Closure& closure, std::span<const Value> arguments, size_t key, size_t shape);

  Resolver& resolver_;
  const BindingNames& bindings_;
  Arena arena_;
  /// For what is not needed once the class is traced, such as variables.
  Arena scratch_;
  Values values_{arena_};
  FlowMemory flowMemory_{arena_, scratch_};
  Scope scope_;
  Object* self_ = nullptr;
  bool startingUp_ = false;

  std::deque<Activation> activations_;
  std::vector<Running> stack_;
  std::unordered_map<size_t, Activation*> memo_;
  std::unordered_map<const ir::Function*, FunctionRecord> functions_;
  std::unordered_map<const ir::Module*, Frame*> moduleFrames_;
  std::map<std::pair<const ClassValue*, std::string_view>, FieldRecord> fields_;
  std::unordered_map<const ClassValue*, Object*> statics_;
  std::unordered_map<const ir::Class*, MemberIndex> memberIndexes_;
  std::unordered_map<const ir::Class*, Constants> constants_;
  std::unordered_map<const ir::Module*, Barrel> barrels_;
  std::deque<Later> later_;
  std::deque<Made> made_;
  /// Objects with a timer in a field, and the call that put it there.
  std::vector<std::pair<Object*, Activation*>> timerHolders_;
  /// The same for `RpcTarget` objects, and the classes among them that were traced or that serve a session.
  std::vector<std::pair<Object*, Activation*>> targets_;
  std::set<const void*> tracedTargets_;
  std::set<const void*> sessions_;
  std::map<std::string_view, Closure*> namedCallbacks_;
  std::map<std::string_view, bool> acts_;
  std::set<std::string_view> unresolvedNames_;
  std::set<std::string_view> scheduledNames_;
  std::map<std::string, std::vector<sql::Column>> tables_;
  std::set<const ir::Module*> modulesUsed_;

  std::vector<const Step*> functionsPutInFields_;
  std::vector<Gap> gaps_;
  size_t evaluated_ = 0;
  size_t depth_ = 0;
  size_t fillDepth_ = 0;
  std::string_view exceededLimit_;
  Effort effort_;
};

} // namespace durable
