#pragma once

#include "checks/facts/durable_class.h"

#include <llvm/ADT/DenseSet.h>

/// Where other events get in between the read of a cell and what is done with it.
namespace durable {

/// Other events can enter the object while its function waits for this step. Storage keeps them out.
bool suspends(const Step& step);

/// A step that comes after a read and a suspension, with no further read in between.
struct StaleUse {
  /// The read, or the call that makes it. It is a step of the function that `use` starts in.
  const Step* read;
  /// The suspension, or the call that leads to it. It is a step of a function on `use`.
  const Step* wait;
  Path use;
};

class StaleReads {
public:
  enum class Counted : uint8_t {
    /// Those whose value can get to the write.
    Returned,
    ReturnedButNotSpread,
    /// Also those in a call whose result is dropped, which may have sent the value away.
    All,
  };
  StaleReads(const DurableClass& type, const Place& cell, Counted counted);

  /// One for each call that gets to the step in that way.
  std::vector<StaleUse> usesBy(const Step& step) const;
  bool reads(const Step& step) const;

private:
  /// What the paths to a point have last done. Each step stands for all paths of its kind.
  struct Ages {
    bool mayBeUntouched = false;
    /// A suspension with no read before it.
    const Step* wait = nullptr;
    /// A read with no suspension after it.
    const Step* fresh = nullptr;
    /// A read, and a suspension after it.
    const Step* stale = nullptr;
    const Step* staleSince = nullptr;

    bool isReached() const { return mayBeUntouched || wait || fresh || stale; }
    /// Whether that adds a kind of path.
    bool add(const Ages& other);
  };
  struct Summary {
    std::vector<Ages> before;
    Ages atEnd{true};
  };
  using Summaries = std::unordered_map<const Activation*, Summary>;

  Ages effectOf(const Step& step, bool seesReads) const;
  Ages after(const Step& step, const Ages& before, bool seesReads) const;
  const Summary& summaryOf(const Activation& code, bool seesReads = true) const;

  const DurableClass& type_;
  Place cell_;
  Counted counted_;
  /// The functions that lead to a read. The rest do the same to every cell, and are summed up once.
  llvm::DenseSet<const Activation*> readers_;
  mutable Summaries ofReaders_;
  Summaries& ofOthers_;
};

} // namespace durable
