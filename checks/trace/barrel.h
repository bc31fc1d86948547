#pragma once

#include "parsers/script/ir.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace durable {

class Resolver;

/// The `export *` lines of one module. Once many names have been looked for, it indexes the words of the
/// files behind them, so that the next name does not cost a pass over them all.
class Barrel {
public:
  /// The specifiers that are worth a look, in the order written.
  std::vector<std::string_view> specifiersFor(std::string_view name, const ir::Module& module,
                                              Resolver& resolver);

private:
  void index(const ir::Module& module, Resolver& resolver);

  size_t lookups_ = 0;
  /// Positions among the module's `starExports`.
  llvm::DenseMap<llvm::StringRef, llvm::SmallVector<uint32_t, 2>> byWord_;
  std::vector<uint32_t> forAnyName_;
};

/// Whether a script may export names that its text does not show. An empty text is one that was not read.
bool mayExportAnyName(std::string_view text);

} // namespace durable
