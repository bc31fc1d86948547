#pragma once

#include <optional>
#include <string_view>

namespace durable {

/// The mean milliseconds between the runs of a cron expression, which may start with a field for seconds.
/// Nothing if it is not understood.
std::optional<double> periodOfCron(std::string_view expression);

} // namespace durable
