#pragma once

#include "checks/project/project.h"
#include "checks/storage/model.h"

namespace durable::rules {

/// Where a word of the statement is written, in a script or a `.sql` file. Its first line if the word is
/// empty or missing, and where it is run if the text is not found.
Location placeInSql(const Project& project, const DurableClass& type, const storage::Judged& statement,
                    std::string_view word = {});
/// Where a query builder's table declares the column. Empty if that is not found.
Location placeInTableDefinition(const DurableClass& type, std::string_view table, std::string_view column);

} // namespace durable::rules
