#pragma once

#include "tools/lsp/protocol/message.h"

#include <sys/types.h>

namespace durable::lsp {

/// The process that started the server. Its end need not close the server's input, which another of its
/// children may have inherited.
class EditorProcess {
public:
  EditorProcess() = default;
  /// A process that cannot be seen now is not watched: the server may be in a container or on another host.
  explicit EditorProcess(const Json& processId);

  bool isGone() const;

private:
  /// 0 if none is watched.
  pid_t id_ = 0;
};

} // namespace durable::lsp
