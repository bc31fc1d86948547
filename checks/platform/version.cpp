#include "checks/platform/version.h"

#include <llvm/ADT/StringRef.h>

namespace durable {

Version Version::lowestIn(std::string_view range) {
  llvm::StringRef rest = llvm::StringRef(range).ltrim("^~>=v ");
  Version version;
  if (rest.consumeInteger(10, version.numbers[0]))
    return latest();
  for (size_t i = 1; i < version.numbers.size() && rest.consume_front("."); ++i)
    rest.consumeInteger(10, version.numbers[i]);
  return version;
}

} // namespace durable
