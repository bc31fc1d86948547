#pragma once

#include "checks/facts/durable_class.h"

/// Alarms that cannot do what they were set for.
namespace durable {

/// The arms of a class that certainly has no handler.
std::vector<const Step*> unhandledArms(const DurableClass& type);

/// Whether the arm is given a duration, or seconds since the epoch.
bool isInThePast(const Step& arm);

/// The class's own `alarm`, if it keeps its framework's handler from running.
const EntryPoint* displacingHandler(const DurableClass& type);
/// If the handler calls a base of the application's own, that one is at fault.
EntryPoint deepestOverride(const EntryPoint& handler);
/// The arms that go round a framework which owns the alarm.
std::vector<const Step*> displacingArms(const DurableClass& type);

/// The `deleteAll()` calls that leave an alarm behind.
std::vector<Occurrence> orphaningWipes(const DurableClass& type);

} // namespace durable
