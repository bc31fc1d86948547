#include "checks/facts/durable_class.h"

#include "checks/files/cache/inputs.h"
#include "checks/files/parallel.h"
#include "checks/platform/packages.h"
#include "checks/trace/tracer.h"
#include "parsers/text.h"

#include <llvm/ADT/DenseSet.h>

namespace durable {
namespace {

bool lists(const std::vector<std::string_view>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool isMethod(const ir::Member& member) {
  if (!member.function || member.isStatic || member.function->isSetter)
    return false;
  return !member.isField || (*member.function->body)[0].kind == ir::Kind::Function;
}

/// The call that a function waits for, if it does nothing else.
const Step* onlyCallIn(const Activation& code) {
  const auto acts = [](const Step* step) {
    return !flowEffects.has(step->effect) || step->is(Effect::Branch);
  };
  const auto call = std::ranges::find_if(code.steps, acts);
  return std::ranges::count_if(code.steps, acts) == 1 && (*call)->callee && (*call)->isWaitedFor() ? *call
                                                                                                   : nullptr;
}

/// The path or pattern that a router is given along with a callback, or the name of an MCP tool.
std::string_view routeOf(const Step& registration) {
  const std::string_view path = registration.argument(0).string();
  return path.starts_with('/') || path == "*" || registersTool(registration.name) ? path : "";
}

bool usesPrototypes(const ir::Module& module) {
  bool found = false;
  ir::walk(module.body,
           [&](const ir::Node& node) { found |= node.kind == ir::Kind::Member && node.text == "prototype"; });
  return found;
}

} // namespace

bool areOneEvent(const Occurrence& first, const Occurrence& second) {
  if (first.entry != second.entry)
    return false;
  const auto [a, b] = std::ranges::mismatch(first.path, second.path);
  if (!first.entry->hasRoutes() || a == first.path.end() || b == second.path.end())
    return true;
  const auto [earlier, later] =
      std::minmax(*a, *b, [](const Step* x, const Step* y) { return x->index < y->index; });
  // Routes may also be one `if` after another, with no `else` or `return` between.
  const auto hasOwnRoute = [](const Step& step, const Step& other) {
    const auto namesRoute = [](const Comparison& test, bool holds) {
      return holds && test.operation == "==" && test.right.constant() && !test.right.string().empty() &&
             test.left.origins.has(Source::Input);
    };
    return step.findGuard([&](const Guard& own) {
      return own.form != Guard::Form::PossibleExit && own.anyTest(namesRoute) &&
             !other.findGuard([&](const Guard& it) { return it.branch == own.branch; });
    });
  };
  return std::ranges::count(stepsBefore(*later), earlier) > 0 &&
         !(hasOwnRoute(**a, **b) && hasOwnRoute(**b, **a));
}

DurableClass::DurableClass(std::unique_ptr<Tracer> tracer, const ClassValue& type, std::string name,
                           std::optional<Outline> known)
    : tracer_(std::move(tracer)), effort_(tracer_->effort()), type_(type), name_(std::move(name)) {
  if (known) {
    outline_ = std::move(*known);
    return;
  }
  trace();
  for (const ir::Module* module : modules())
    outline_.files.insert(module->file.get());
  outline_.exceededLimit = tracer_->exceededLimit();
  outline_.hasGaps = !gaps().empty();
  outline_.usesObjectState =
      std::ranges::any_of(std::array{Effect::Read, Effect::Write, Effect::Arm, Effect::WaitUntil},
                          [&](Effect effect) { return !steps(effect).empty(); });
}

/// It is no part of the work that happens to need it.
void DurableClass::traceLate() {
  const Effort ofWork = std::exchange(effort_, {});
  const cache::Noting nothing(nullptr);
  onLargeStack([this] { trace(); });
  effort_ = ofWork;
}

void DurableClass::trace() {
  isTraced_ = true;
  traceEntries();
  if (!exceededLimit().empty()) {
    entries_.clear();
    entryPositions_.clear();
  }
  index();
  hibernatesSockets_ = !steps(Effect::AcceptHibernatable).empty();
  if (const Hibernation mode = type_.framework ? type_.framework->hibernation : Hibernation::OnlyIfAccepted;
      mode != Hibernation::OnlyIfAccepted) {
    const Value* option = tracer_->staticField(type_, "options").option("hibernate");
    hibernatesSockets_ |= option ? option->truth() == true : mode == Hibernation::UnlessTurnedOff;
  }
  tracer_->close();
}

DurableClass::~DurableClass() = default;

bool DurableClass::usesFile(const SourceFile* file) const {
  return std::ranges::any_of(modules(), [&](const ir::Module* it) { return it->file.get() == file; });
}

const std::set<const ir::Module*>& DurableClass::modules() const {
  return traced().tracer_->modulesUsed();
}

const std::vector<Gap>& DurableClass::gaps() const {
  return traced().tracer_->gaps();
}

std::string_view DurableClass::exceededLimit() const {
  const std::string_view ofTracing = isTraced_ ? tracer_->exceededLimit() : outline_.exceededLimit;
  return ofTracing.empty() && effort_.hasGivenUp() ? Effort::limitName : ofTracing;
}

void DurableClass::startRun() {
  if (effort_.hasGivenUp())
    forgetFacts();
  effort_ = Effort();
}

void DurableClass::startWork() const {
  effort_.renew();
  passingFacts_.clear();
}

const std::vector<EntryPoint>& DurableClass::entries() const {
  static const std::vector<EntryPoint> none;
  return effort_.hasGivenUp() ? none : traced().entries_;
}

const std::vector<const Step*>& DurableClass::steps(Effect effect) const {
  static const std::vector<const Step*> none;
  if (effort_.hasGivenUp())
    return none;
  // This bounds a rule that goes through one list for each step of another. Many only ask if it is empty.
  const std::vector<const Step*>& found = traced().steps_[static_cast<size_t>(effect)];
  effort_.spend(found.size() / 2);
  return found;
}

std::optional<Role> DurableClass::roleOf(const ir::Member& member) const {
  const std::string_view name = member.name;
  const Framework* framework = type_.framework;
  const bool hasHooks = type_.opaque || (framework && framework->isLibrary());
  if (framework && lists(framework->startUpHooks, name))
    return std::nullopt;
  if (name == "alarm" || (framework ? lists(framework->alarmHooks, name) : type_.opaque && name == "onAlarm"))
    return Role::Alarm;
  if (name == "fetch" || (hasHooks && name == "onRequest"))
    return Role::Request;
  if (isOneOf(name, {"webSocketMessage", "webSocketClose", "webSocketError"}) ||
      (hasHooks && (isOneOf(name, {"onMessage", "onClose"}) || name.starts_with("onWebSocket"))))
    return Role::Socket;
  const bool looksLikeHook = name.size() > 2 && name.starts_with("on") && name[2] >= 'A' && name[2] <= 'Z';
  if (hasHooks && member.visibility != ir::Visibility::Private && looksLikeHook)
    return Role::Hook;
  if (hasHooks && member.visibility == ir::Visibility::Protected)
    return Role::Overridable;
  // A class with no base has no RPC. One without `fetch` is a sketch, and is given the benefit of the doubt.
  const bool hasRpc = framework || type_.opaque || !type_.find("fetch").member;
  if (hasRpc && member.visibility == ir::Visibility::Public)
    return Role::Rpc;
  return std::nullopt;
}

void DurableClass::traceEntries() {
  const Activation& startUp = tracer_->startUp(type_, type_.framework ? type_.framework->startUpHooks
                                                                      : std::vector<std::string_view>());
  entries_.push_back({Role::StartUp, "start-up", &startUp, location()});
  entryPositions_.emplace(entries_.back().name, 0);
  if (type_.isWorker)
    for (const auto& [path, code] : tracer_->enterWorker())
      entries_.push_back({Role::Request, path.empty() ? "fetch" : path, code, code->location(), false, path});
  const auto add = [&](Role role, std::string_view name) {
    const ClassValue::Found found = type_.find(name);
    if (const Activation* code = found.member ? tracer_->enter(name) : nullptr) {
      entryPositions_.emplace(found.member->name, entries_.size());
      entries_.push_back(
          {role, found.member->name, code, found.home->scope->module->at(found.member->nameSpan)});
    }
  };
  for (const ClassValue* level = &type_; level && level->definition; level = level->base)
    for (const ir::Member& member : level->definition->members)
      if (exceededLimit().empty() && isMethod(member) && type_.find(member.name).member == &member)
        if (const std::optional<Role> role = roleOf(member))
          add(*role, member.name);

  // A hook may also be put in place as the object starts.
  for (const Step* assignment : tracer_->functionsPutInFields())
    if (const Step& step = *assignment; !type_.find(step.name).member)
      if (const std::optional<Role> role = roleOf({.name = step.name, .visibility = ir::Visibility::Private}))
        if (const Activation* code = tracer_->enter(step.name);
            code && entryPositions_.emplace(step.name, entries_.size()).second)
          entries_.push_back({*role, step.name, code, code->location()});

  // A framework's part calls these by their names, which methods may have too.
  for (const auto& [name, closure] : std::map(tracer_->namedCallbacks()))
    if (const Activation* code = tracer_->enter(name)) {
      entryPositions_[name] = entries_.size();
      entries_.push_back(
          {roleOf({.name = name}) == Role::Socket ? Role::Socket : Role::Hook, name, code, code->location()});
    }

  // A scheduled callback may be private, and may schedule others.
  for (size_t known = ~size_t{0}; known != tracer_->scheduledNames().size();) {
    const std::set<std::string_view> names = tracer_->scheduledNames();
    known = names.size();
    for (const std::string_view name : names) {
      if (const auto found = entryPositions_.find(name); found == entryPositions_.end())
        add(Role::Scheduled, name);
      else if (Role& role = entries_[found->second].role;
               role == Role::Rpc || role == Role::Hook || role == Role::Overridable)
        role = Role::Scheduled;
    }
    tracer_->finish();
  }
}

void DurableClass::index() {
  std::vector<const Activation*> queue;
  llvm::DenseSet<const Activation*> seen;
  for (const EntryPoint& entry : entries_)
    if (seen.insert(entry.code).second)
      queue.push_back(entry.code);
  for (size_t i = 0; i < queue.size(); ++i)
    for (const Step* step : queue[i]->steps) {
      if (!flowEffects.has(step->effect))
        steps_[static_cast<size_t>(step->effect)].push_back(step);
      if (step->is(Effect::Assign) && step->place)
        assignments_[{step->place->owner, step->place->key}].push_back(step);
      if (!step->callee)
        continue;
      callers_[step->callee].push_back(step);
      if (!step->traits.hasAny({Trait::Recursive, Trait::RpcMethod}))
        callSites_[step->callee->function].insert(step->at);
      if (step->timing == Timing::Handler)
        entries_.push_back({step->has(Trait::RpcMethod) ? Role::Rpc : Role::Handler,
                            step->name.empty() ? step->callee->name() : step->name, step->callee, step->at,
                            false, routeOf(*step)});
      if (seen.insert(step->callee).second)
        queue.push_back(step->callee);
    }
  // A public method that only passes its call on is another name for the one that it calls.
  std::set<Location> forwards;
  for (const EntryPoint& entry : entries_)
    if (const Step* call = entry.role == Role::Rpc ? onlyCallIn(*entry.code) : nullptr;
        call && !callSites_.contains(entry.code->function))
      forwards.insert(call->at);
  for (EntryPoint& entry : entries_) {
    const auto sites = callSites_.find(entry.code->function);
    entry.alsoCalledInside =
        sites != callSites_.end() && !std::ranges::includes(forwards, sites->second, std::less());
    if (entry.role == Role::Alarm)
      alarmEntries_.push_back(&entry);
    if (entry.role != Role::Handler || !entriesByCode_.contains(entry.code))
      entriesByCode_.emplace(entry.code, &entry);
  }
}

const EntryPoint* DurableClass::entry(std::string_view name) const {
  const auto found = traced().entryPositions_.find(name);
  return found == entryPositions_.end() || effort_.hasGivenUp() ? nullptr : &entries_[found->second];
}

std::vector<const EntryPoint*> DurableClass::wokenBy(const Step& arm) const {
  if (!arm.has(Trait::Scheduled) && !effort_.hasGivenUp())
    return alarmEntries_;
  const EntryPoint* callback = entry(arm.name);
  return callback ? std::vector{callback} : std::vector<const EntryPoint*>();
}

std::vector<Occurrence> DurableClass::occurrences(const Step& step, const StepFilter& follow) const {
  struct Visit {
    const Step* step;
    size_t inner;
  };
  std::vector<Visit> queue{{&step, 0}};
  llvm::DenseSet<const Activation*> seen{step.owner};
  std::vector<Occurrence> found;
  for (size_t i = 0; i < queue.size(); ++i) {
    const Activation* code = queue[i].step->owner;
    effort_.spend(Effort::perSearch);
    for (auto [entry, end] = entriesByCode_.equal_range(code); entry != end; ++entry) {
      Occurrence& occurrence = found.emplace_back(Occurrence{entry->second, {queue[i].step}});
      for (size_t at = i; at != 0; at = queue[at].inner)
        occurrence.path.push_back(queue[queue[at].inner].step);
      effort_.spend(Effort::perSearch + Effort::perVisit * occurrence.path.size());
    }
    if (const auto callers = callers_.find(code); callers != callers_.end()) {
      effort_.spend(callers->second.size());
      for (const Step* caller : callers->second)
        if (!seen.contains(caller->owner) && follow(*caller)) {
          seen.insert(caller->owner);
          queue.push_back({caller, i});
        }
    }
  }
  // A helper that happens to be public makes a poorer story than the entry point that calls it. And start-up
  // does not run the routes that it registers.
  std::ranges::stable_sort(found, {}, [](const Occurrence& it) {
    const bool onlyRegisters = it.entry->role == Role::StartUp &&
                               std::count_if(it.path.begin(), it.path.end() - 1, [](const Step* call) {
                                 return call->timing == Timing::Handler;
                               }) > 0;
    return std::tuple(onlyRegisters, it.entry->alsoCalledInside && !it.entry->isWake(), it.path.size(),
                      it.entry);
  });
  return found;
}

std::vector<Occurrence> DurableClass::waysTo(const Step& step) const {
  std::vector<Occurrence> found = occurrences(step, [](const Step&) { return false; });
  for (const Step* caller : callersOf(*step.owner))
    for (Occurrence& way :
         notHandedOn(*caller) ? occurrences(*caller, notHandedOn) : std::vector<Occurrence>()) {
      way.path.push_back(&step);
      found.push_back(std::move(way));
    }
  return found;
}

Occurrence DurableClass::occurrence(const Step& step) const {
  std::vector<Occurrence> all = occurrences(step, anyStep);
  return all.empty() ? Occurrence() : std::move(all.front());
}

const std::vector<const Step*>& DurableClass::callersOf(const Activation& code) const {
  static const std::vector<const Step*> none;
  const auto found = callers_.find(&code);
  return found == callers_.end() ? none : found->second;
}

const Step& DurableClass::siteOf(const Path& path) const {
  size_t depth = path.size() - 1;
  for (size_t inner = depth; inner > 0; --inner) {
    const auto sites = callSites_.find(path[inner]->owner->function);
    if (sites == callSites_.end() || sites->second.size() < 2 || path[inner]->isInCatch())
      break;
    depth = inner - 1;
  }
  return *path[depth];
}

const DurableClass::Behind& DurableClass::followFields(const PlaceList* from) const {
  from = from ? from->onlyInside : nullptr;
  if (const auto known = behind_.find(from); known != behind_.end())
    return known->second;
  Behind found;
  llvm::DenseSet<const void*> seen;
  const auto add = [&](Origins more) {
    found.sources |= more.sources;
    if (!more.list || !seen.insert(more.list->onlyInside).second)
      return;
    effort_.spend(more.places().size());
    for (const Place* place : more.places())
      if (seen.insert(place).second)
        found.places.push_back(place);
  };
  add({{}, from});
  // The list grows as it is read.
  for (size_t next = 0; next < found.places.size();) {
    const Place& place = *found.places[next++];
    const auto assigned = assignments_.find({place.owner, place.key});
    if (place.isStored() || assigned == assignments_.end())
      continue;
    effort_.spend(assigned->second.size());
    for (const Step* assignment : assigned->second)
      if (assignment->place->overlaps(place))
        add(assignment->value.origins);
  }
  return behind_[from] = std::move(found);
}

Sources DurableClass::sourcesBehind(Origins origins) const {
  return origins.sources | followFields(origins.list).sources;
}

const std::vector<const Place*>& DurableClass::placesBehind(Origins origins) const {
  const std::vector<const Place*>& places = followFields(origins.list).places;
  effort_.spend(1 + places.size() / Effort::perVisit);
  return places;
}

bool DurableClass::isDurable(const Place& place) const {
  if (place.source != Source::Field)
    return true;
  const auto assigned = assignments_.find({place.owner, place.key});
  const bool isLoaded =
      assigned != assignments_.end() && std::ranges::any_of(assigned->second, [](const Step* step) {
        return step->value.origins.has(Source::Stored) && !step->value.origins.has(Source::Incremented);
      });
  return isLoaded || std::ranges::any_of(steps(Effect::Write), [&](const Step* write) {
           return write->value.origins.mentions(place);
         });
}

bool DurableClass::reachesSyntaxError() const {
  return std::ranges::any_of(steps(Effect::Escape),
                             [](const Step* step) { return step->has(Trait::Unclear); });
}

bool DurableClass::selfEscapes() const {
  return std::ranges::count(steps(Effect::Escape), "this", &Step::name) > 0;
}

/// A method may be put on the object or its prototype at run time, or left to a subclass.
bool DurableClass::mayHaveMethod(std::string_view name) const {
  for (const ClassValue* level = &type_; level && level->definition; level = level->base) {
    const ir::Module& module = *level->scope->module;
    if (module.assignedProperties.contains(name) || usesPrototypes(module) ||
        std::ranges::count(level->definition->fieldWrites, name, &ir::FieldWrite::field) > 0)
      return true;
  }
  const ir::Class& definition = *type_.definition;
  return type_.opaque || type_.find(name).member || entry(name) || selfEscapes() || definition.isDecorated ||
         (hostings.empty() && definition.isAbstract);
}

std::vector<const Step*> DurableClass::readsOf(const Place& field) const {
  std::vector<const Step*> reads = steps(Effect::Recall);
  std::erase_if(reads, [&](const Step* read) { return !read->place->sharesKeyWith(field); });
  return reads;
}

Occurrence DurableClass::firstSqlUse() const {
  for (const Effect effect : {Effect::Read, Effect::Write, Effect::Delete})
    for (const Step* step : steps(effect))
      if (Occurrence use = step->has(Trait::UsesSql) ? occurrence(*step) : Occurrence())
        return use;
  return {};
}

} // namespace durable
