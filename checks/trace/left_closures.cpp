#include "checks/trace/tracer.h"

#include <utility>

// Functions that nothing in view calls, because they were left for the platform, a library or a client.
namespace durable {

using Kind = Atom::Kind;

void Tracer::callLater(Step& step, const Value& callback) {
  if (const Atom* atom = callback.find(Kind::Closure); atom && !isAtModuleLevel()) {
    atom->closure->invoked = true;
    later_.push_back({&step, atom->closure});
  }
}

void Tracer::noteCallbacks(const Value& byName) {
  if (const Atom* record = byName.find(Kind::Object))
    for (const auto& [name, value] : record->object->slots)
      if (const Atom* callback = value.find(Kind::Closure)) {
        callback->closure->invoked = true;
        namedCallbacks_[name] = callback->closure;
      }
}

void Tracer::leaveTools(const Value& tools) {
  forEachAtomWithin(tools, [&](const Atom& atom) {
    if (atom.kind == Kind::Closure && !atom.closure->scope->function && !atom.closure->invoked &&
        !isAtModuleLevel())
      made_.push_back({atom.closure, &flow().activation(), flow().guards()});
  });
}

void Tracer::noteSession(const Value& target) {
  forEachAtomWithin(target, [&](const Atom& atom) {
    if (atom.kind == Kind::Object && atom.object->type && atom.object->type->otherPlatformBase == "RpcTarget")
      sessions_.insert(atom.object->type->definition);
  });
}

void Tracer::traceLeftClosures() {
  while ((!later_.empty() || !made_.empty()) && withinLimits()) {
    if (later_.empty()) {
      const auto [closure, creator, guards, isRpcMethod] = made_.front();
      made_.pop_front();
      // Nothing calls a method of a factory's object unless the object or that name goes out of view.
      const Object* holder = closure->holder;
      if (closure->invoked || (holder && holder->isReturned && !holder->escaped && !holder->isHandedOut &&
                               !unresolvedNames_.contains(closure->function->name)))
        continue;
      Step& step = *arena_.make<Step>(Effect::Call, Timing::Handler);
      step.index = static_cast<uint32_t>(creator->steps.size());
      step.at = step.consumer = closure->scope->module->at(closure->function->nameSpan);
      step.owner = creator;
      step.guards = guards;
      if (isRpcMethod)
        step.traits.add(Trait::RpcMethod);
      creator->steps.push_back(&step);
      later_.push_back({&step, closure});
    }
    const auto [step, closure] = later_.front();
    later_.pop_front();
    const std::vector<Value> arguments = inputsOf(*closure->function);
    inScratchFlow(*closure->scope, [&, step = step, closure = closure] {
      step->callee = activate(*closure, arguments).code;
      return Value();
    });
    if (!step->callee)
      continue;
    confirmHandedBack(*step->callee);
    if (step->has(Trait::RpcMethod) && sessions_.contains(closure->self.first->object->type->definition))
      noteSession(step->callee->result);
  }
}

void Tracer::leaveMethods(Object& object, Activation& creator,
                          const std::function<bool(const ir::Member&)>& isLeft) {
  for (const ClassValue* level = object.type; level && level->definition; level = level->base)
    for (const ir::Member& member : level->definition->members)
      if (member.function && !member.isField && !member.isStatic && isLeft(member))
        made_.push_back({arena_.make<Closure>(member.function, level->scope, values_.of(object), level),
                         &creator, nullptr, object.type->otherPlatformBase == "RpcTarget"});
}

/// The method that stops a timer may be called by code out of view, or on a value that was lost track of.
void Tracer::leaveTimerMethods() {
  for (const auto& holder : std::exchange(timerHolders_, {})) {
    Object& object = *holder.first;
    leaveMethods(object, *holder.second, [&](const ir::Member& member) {
      const bool isEntry =
          member.visibility == ir::Visibility::Public &&
          ((&object == self_ && self_->type->framework) || tracedTargets_.contains(object.type->definition));
      return !isEntry && (unresolvedNames_.contains(member.name) ||
                          (object.escaped && member.visibility != ir::Visibility::Private));
    });
  }
}

/// Whoever is given an `RpcTarget` may call its public methods. One object stands for its class.
void Tracer::leaveTargetMethods() {
  for (const auto& [object, creator] : std::exchange(targets_, {}))
    if ((object->isReturned || object->escaped || object->isHandedOut) &&
        tracedTargets_.insert(object->type->definition).second)
      leaveMethods(*object, *creator, [type = object->type](const ir::Member& member) {
        return member.visibility == ir::Visibility::Public && type->find(member.name).member == &member;
      });
}

} // namespace durable
