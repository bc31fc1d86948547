#pragma once

#include "checks/facts/jobs.h"
#include "checks/project/saved_answers.h"
#include "checks/report/finding.h"

/// What lets `savedAnswer` give findings, evidence and the like.
namespace durable {

DURABLE_FIELDS(Bill, dollars, dollarsPerMonth, period, classes)
DURABLE_FIELDS(Cost, wakesPerDay, gigabyteSecondsPerMonth, dollarsPerMonth, gigabyteSecondsEach, growth,
               assumptions, multipliers, isSingleton, objects, bill)
DURABLE_FIELDS(Evidence, at, message)
DURABLE_FIELDS(Edit, at, text)
DURABLE_FIELDS(Fix, title, isSafe, edits)
DURABLE_FIELDS(Finding::Overruled, rule, at)
DURABLE_FIELDS(Finding, at, message, label, help, evidence, severity, environments, cost, fixes, overrules,
               yieldsAt, className, rule, fingerprint)
DURABLE_FIELDS(JobLimits, retryAttempts, stepsInARow, sleepSeconds)

} // namespace durable
