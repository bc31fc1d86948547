#pragma once

#include "checks/platform/version.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace durable {

/// What a member that a framework provides does.
enum class Provided : uint8_t {
  /// Stored state, such as an Agent's `state`.
  StoredValue,
  Storage,
  /// The attached sockets.
  Sockets,
  /// Sends a message to them all.
  Broadcast,
  /// The object's own name.
  Name,
  /// An object with members of its own, such as an Actor's `alarms`.
  Part,
  /// Gives a stub of another object.
  Stub,
  /// The same for the object that this one runs inside, and so cannot outlive.
  Host,
  GetState,
  SetState,
  DurableWrite,
  SqlTag,
  /// `(when, "callback", payload, options)`, with `when` in seconds, a date or a cron expression.
  Schedule,
  ScheduleEvery,
  /// `("callback", payload)`, to run as soon as possible.
  Queue,
  CancelSchedule,
  ReadSchedules,
  /// Work that the framework stores, and recovers after a restart.
  Recovered,
  /// The same, but only if the class has the framework's `fiberHook`.
  Fiber,
  /// Runs the callback that it is given, and settles with it.
  RunsCallback,
  /// The same, and keeps the object awake meanwhile.
  KeepsAlive,
  Remote,
  Wipe,
};

struct Framework;

struct ProvidedMember {
  std::string_view name;
  Provided effect;
  Version since{};
  const Framework* part = nullptr;
};

enum class Hibernation : uint8_t { OnlyIfAccepted, UnlessTurnedOff, IfTurnedOn };

/// A base class, or a part of a framework such as its scheduler, that is described rather than read.
struct Framework {
  std::string_view name;
  /// Its members, hooks and traits are inherited.
  const Framework* base = nullptr;
  /// The package whose version decides `since`.
  std::string_view package;
  std::vector<ProvidedMember> members;
  /// Further methods, whose effects are not modelled.
  std::vector<std::string_view> otherMethods;
  /// Hooks that run on every wake, after the constructor.
  std::vector<std::string_view> startUpHooks;
  /// Hooks that the base's alarm handler calls.
  std::vector<std::string_view> alarmHooks;
  /// Fields that the base's alarm goes by, and that it does not store.
  std::vector<std::string_view> alarmFields;
  /// The hook that is told of each fiber that a restart cut off.
  std::string_view fiberHook;
  /// For a part: the option in which it is given its callbacks by name.
  std::string_view callbacksOption;
  Hibernation hibernation = Hibernation::OnlyIfAccepted;
  /// It sets the alarm for its own purposes and overwrites anyone else's.
  bool ownsAlarm = false;
  bool needsSql = false;
  /// Each object serves one client's session, and is of no use after it.
  bool servesOneSession = false;
  /// It runs its start-up hooks inside `blockConcurrencyWhile`.
  bool gatesStartUp = false;
  /// The versions from which such a schedule is not added twice.
  std::optional<Version> deduplicatesCronSince;
  std::optional<Version> deduplicatesIntervalSince;

  /// Whether it is more than the platform's bare `DurableObject`.
  bool isLibrary() const { return base != nullptr; }
  /// False if it certainly has no method of that name that a schedule could call.
  bool mayHave(std::string_view method) const;
  /// Null if it has no such member.
  const ProvidedMember* provides(std::string_view member, Version version) const;
};

/// The framework class that `specifier` exports as `name`.
const Framework* findFramework(std::string_view specifier, std::string_view name);
/// The same for one that a plain `DurableObject` installs on itself, and for a part that is made alone.
const Framework* findInstalledFramework(std::string_view specifier, std::string_view name);
const Framework* findFrameworkPart(std::string_view specifier, std::string_view name);
bool hasFrameworkModel(std::string_view specifier);
/// The packages that export one, for finding the files worth parsing.
std::vector<std::string_view> frameworkSpecifiers();
/// `WorkerEntrypoint` and the like, which have a `ctx` but are not Durable Objects.
bool isOtherPlatformClass(std::string_view specifier, std::string_view name);

} // namespace durable
