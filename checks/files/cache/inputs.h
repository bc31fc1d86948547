#pragma once

#include "checks/files/cache/archive.h"
#include "checks/files/once_map.h"

#include <set>

namespace durable {
class Resolver;
} // namespace durable

namespace durable::cache {

/// All that work can ask of `Files` and `Resolver`. Each has one answer throughout a run.
enum class Input : uint8_t {
  Text,
  IsFile,
  Canonical,
  /// These two are of an importer and a name, with a null character between.
  Import,
  Version,
  /// A name that scripts were searched for, and a script that was searched. That one may change, as long as
  /// it then has none of the names.
  Sought,
  Searched,
  /// Anything else, such as a listing or another class. The work that asked is not saved.
  Other,
};

/// What a piece of work asked, whether or not it found anything. Each is an `Input` and then its subject.
using Inputs = std::set<std::string>;

/// While it lives, what this thread asks is noted in `into` alone. Null notes nothing.
class Noting {
public:
  explicit Noting(Inputs* into);
  ~Noting();
  Noting(const Noting&) = delete;
  Noting& operator=(const Noting&) = delete;

protected:
  Inputs* outer_;
};

/// Stands at the head of a function that answers an input. Notes it, but not what goes into its answer.
class Asked : Noting {
public:
  Asked(Input input, std::string_view subject);
};

/// Tells whether inputs have the answers that they had, by asking them again. Safe to share between threads.
class Witness {
public:
  explicit Witness(Resolver& resolver) : resolver_(resolver) {}

  /// Writes the inputs and the digest of their answers, and returns that. Throws `Unusable` for `Other`.
  Digest write(const Inputs& inputs, Writer& writer);
  /// Reads the same. Nothing if an answer has changed.
  std::optional<Digest> confirm(Reader& reader);

private:
  Digest answerTo(const std::string& input);
  Digest textOf(const std::string& searched);

  Resolver& resolver_;
  OnceMap<Digest> answers_;
};

} // namespace durable::cache
