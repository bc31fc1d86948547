#include "tools/lsp/protocol/editor_process.h"

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>

namespace durable::lsp {

EditorProcess::EditorProcess(const Json& processId) {
  if (processId.is_number_unsigned() &&
      processId.get<uint64_t>() <= uint64_t{std::numeric_limits<pid_t>::max()})
    id_ = processId.get<pid_t>();
  if (isGone())
    id_ = 0;
}

bool EditorProcess::isGone() const {
  // Signal 0 only asks whether the process exists.
  return id_ != 0 && kill(id_, 0) != 0 && errno == ESRCH;
}

} // namespace durable::lsp
