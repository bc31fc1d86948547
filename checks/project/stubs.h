#pragma once

#include "checks/project/project.h"

/// References to other objects that outlive the call that made them.
namespace durable {

/// A callback or an `RpcTarget` that crossed RPC and is kept with nothing to release it.
struct PinnedStub {
  const Step* kept;
  /// The call that returned the target. Null for a callback kept with `dup()`.
  const Step* call = nullptr;
  /// The other object's method that returns it.
  const EntryPoint* source = nullptr;
};
/// It looks at other classes, so no other thread may be using them.
std::vector<PinnedStub> pinnedStubs(const Project& project, const DurableClass& type);

/// A Durable Object stub that goes on being used after an error has broken it.
struct CachedStub {
  const Step* made;
  /// The assignment that keeps it in a field. Null if it is made outside a retry loop.
  const Step* kept;
  const Step* use;
};
std::vector<CachedStub> cachedStubs(const DurableClass& type);

} // namespace durable
