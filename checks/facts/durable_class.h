#pragma once

#include "checks/trace/search.h"

#include <any>
#include <map>
#include <set>
#include <tuple>
#include <typeindex>

namespace durable {

class Tracer;
struct Hosting;

enum class Role : uint8_t {
  /// The constructor, field initialisers and a framework's per-wake hook.
  StartUp,
  Alarm,
  /// A callback that a framework's scheduler calls by name.
  Scheduled,
  Request,
  Rpc,
  Socket,
  /// Another hook of a framework.
  Hook,
  /// A protected method, which a base class may or may not call.
  Overridable,
  /// A closure left for other code to call.
  Handler,
};

struct EntryPoint {
  Role role;
  std::string_view name;
  const Activation* code;
  Location at;
  /// Other code of the class calls it too, so it may be a helper that merely is not private.
  bool alsoCalledInside = false;
  std::string_view route;

  bool isWake() const { return role == Role::Alarm || role == Role::Scheduled; }
  /// A callback that a router was given for a path.
  bool isRoute() const { return role == Role::Handler && !route.empty(); }
  /// Someone outside the object asks for it.
  bool servesCaller() const { return role >= Role::Request; }
  /// The same, and it is certain: this is no helper that merely is not private.
  bool isAskedFor() const {
    return servesCaller() && role != Role::Overridable && (role != Role::Rpc || !alsoCalledInside) &&
           (role != Role::Handler || isRoute() || name == "addEventListener");
  }
  /// It branches into what are different events to a caller.
  bool hasRoutes() const { return role == Role::Request || role == Role::Socket || role == Role::Handler; }
};

/// A step, and one way that it is reached.
struct Occurrence {
  const EntryPoint* entry = nullptr;
  Path path;

  explicit operator bool() const { return entry != nullptr; }
  const Step& step() const { return *path.back(); }
};

/// Whether one event can come to both steps, as against two routes of one entry point.
bool areOneEvent(const Occurrence& first, const Occurrence& second);

/// A class's lifecycle: its entry points, and everything that they can do. The handlers in a plain Worker's
/// script are traced as one of these too.
class DurableClass {
public:
  /// What every run needs of a class's trace.
  struct Outline {
    /// Those of `modules`.
    std::set<const SourceFile*> files;
    std::string_view exceededLimit;
    bool hasGaps = false;
    bool usesObjectState = false;
  };

  /// Traces the class. Given the outline that this would lead to, it waits until more than that is asked.
  DurableClass(std::unique_ptr<Tracer> tracer, const ClassValue& type, std::string name,
               std::optional<Outline> known = std::nullopt);
  ~DurableClass();
  DurableClass(const DurableClass&) = delete;
  DurableClass& operator=(const DurableClass&) = delete;

  const std::string& name() const { return name_; }
  const ClassValue& type() const { return type_; }
  Location location() const { return type_.location(); }
  const Outline& outline() const { return outline_; }
  /// The scripts that its code is in.
  const std::set<const SourceFile*>& files() const { return outline_.files; }
  const std::set<const ir::Module*>& modules() const;
  /// Whether the file is one of `modules`.
  bool usesFile(const SourceFile* file) const;
  /// The limit that kept it from being traced or searched, if one did. It then has no entry points or steps.
  std::string_view exceededLimit() const;
  Effort& effort() const { return effort_; }
  /// Starts a run: a class that an earlier one gave up on gets another try.
  void startRun();
  /// Starts a piece of work within a run, such as a check or a graph, with a fresh count.
  void startWork() const;
  const std::vector<Gap>& gaps() const;
  /// Where it is deployed. Empty if no config names it.
  std::vector<const Hosting*> hostings;

  /// Start-up comes first, and handlers last.
  const std::vector<EntryPoint>& entries() const;
  const EntryPoint& startUp() const { return traced().entries_.front(); }
  const EntryPoint* entry(std::string_view name) const;
  /// What the platform or a framework calls the member for. Empty if neither does. It takes no trace.
  std::optional<Role> roleOf(const ir::Member& member) const;
  /// The handlers that run when the arm fires.
  std::vector<const EntryPoint*> wokenBy(const Step& arm) const;
  bool hibernatesSockets() const { return traced().hibernatesSockets_; }

  /// The steps with this effect that some entry point reaches, now or later.
  const std::vector<const Step*>& steps(Effect effect) const;
  /// For each entry point that reaches the step, its shortest path. `follow` is not asked about the step.
  std::vector<Occurrence> occurrences(const Step& step, const StepFilter& follow = startsNow) const;
  /// The same for each call of the step's function, so that a helper's callers in one entry point all count.
  std::vector<Occurrence> waysTo(const Step& step) const;
  /// The shortest occurrence, following timers too.
  Occurrence occurrence(const Step& step) const;
  const std::vector<const Step*>& callersOf(const Activation& code) const;

  /// The step of the path to blame: its last, unless that is in a helper with other callers too.
  const Step& siteOf(const Path& path) const;

  /// The origins, together with those of everything that is put in the fields among them.
  Sources sourcesBehind(Origins origins) const;
  const std::vector<const Place*>& placesBehind(Origins origins) const;
  /// Whether a place outlives a restart: it is in storage, or is a field that is saved there.
  bool isDurable(const Place& place) const;

  /// Whether the storage or the object goes to code out of view, or some of its code did not parse.
  bool isPartlyOutOfView() const { return type_.opaque || !steps(Effect::Escape).empty(); }
  bool reachesSyntaxError() const;
  /// Whether the object itself goes to code out of view.
  bool selfEscapes() const;
  /// False if the object certainly has no such method of the application's own.
  bool mayHaveMethod(std::string_view name) const;
  /// The steps that read the field.
  std::vector<const Step*> readsOf(const Place& field) const;
  /// The first use of SQL, or of the synchronous `kv` interface, which is built on it.
  Occurrence firstSqlUse() const;

  /// Computes a fact about the class once. It may outlive the run, so it must follow from the class, its
  /// hostings and the key alone, and must not point to a `Hosting`. One thread at a time may use a class.
  template <typename Fact, typename Compute>
  const Fact& cached(const std::string& key, Compute compute) const {
    return cachedIn<Fact>(facts_, key, compute);
  }
  /// The same for one that depends on other files, and so lasts only until `startWork`.
  template <typename Fact, typename Compute>
  const Fact& cachedForNow(const std::string& key, Compute compute) const {
    return cachedIn<Fact>(passingFacts_, key, compute);
  }
  void forgetFacts() {
    facts_.clear();
    behind_.clear();
  }

private:
  /// What was known before the class was given up on may be in use or half made, so it is set aside.
  using Facts = std::map<std::tuple<std::type_index, std::string, bool>, std::any>;
  template <typename Fact, typename Compute>
  const Fact& cachedIn(Facts& facts, const std::string& key, Compute& compute) const {
    std::any& slot = facts[{typeid(Fact), key, effort_.hasGivenUp()}];
    if (!slot.has_value())
      slot = Fact(compute());
    return *std::any_cast<Fact>(&slot);
  }

  /// The way to all that tracing fills in, unless a step of the trace is already in hand.
  const DurableClass& traced() const {
    if (!isTraced_)
      const_cast<DurableClass*>(this)->traceLate();
    return *this;
  }
  void traceLate();
  void trace();
  void traceEntries();
  void index();
  struct Behind {
    Sources sources;
    std::vector<const Place*> places;
  };
  const Behind& followFields(const PlaceList* from) const;

  std::unique_ptr<Tracer> tracer_;
  Effort& effort_;
  const ClassValue& type_;
  std::string name_;
  Outline outline_;
  bool isTraced_ = false;
  std::vector<EntryPoint> entries_;
  /// Handlers are left out.
  std::unordered_map<std::string_view, size_t> entryPositions_;
  std::vector<const EntryPoint*> alarmEntries_;
  bool hibernatesSockets_ = false;
  std::array<std::vector<const Step*>, static_cast<size_t>(Effect::Count)> steps_;
  std::unordered_map<const Activation*, std::vector<const Step*>> callers_;
  std::unordered_map<const ir::Function*, std::set<Location>> callSites_;
  std::unordered_multimap<const Activation*, const EntryPoint*> entriesByCode_;
  std::map<std::pair<const void*, std::string_view>, std::vector<const Step*>> assignments_;
  mutable std::unordered_map<const PlaceList*, Behind> behind_;
  mutable Facts facts_;
  mutable Facts passingFacts_;
};

} // namespace durable
