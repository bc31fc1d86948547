#pragma once

#include "checks/report/finding.h"

/// One fault is one finding.
namespace durable {

void sortByPlace(std::vector<Finding>& findings);
/// Joins what one rule says about one place, however many classes or environments reach it. The gravest
/// account is kept.
void mergeDuplicates(std::vector<Finding>& findings);
/// Where two rules describe the same fault, leaves the one that overrules the other.
void dropOverruled(std::vector<Finding>& findings);
/// Drops those that yield to another of the list.
void dropOutspoken(std::vector<Finding>& findings);

} // namespace durable
