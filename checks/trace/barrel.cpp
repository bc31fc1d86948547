#include "checks/trace/barrel.h"

#include "checks/files/resolver.h"
#include "parsers/text.h"

#include <iterator>

namespace durable {

bool mayExportAnyName(std::string_view text) {
  return text.empty() || contains(text, "export *") || contains(text, "export*");
}

void Barrel::index(const ir::Module& module, Resolver& resolver) {
  for (uint32_t position = 0; position < module.starExports.size(); ++position) {
    const std::string& path = resolver.locate(module.file->path(), module.starExports[position]);
    llvm::StringRef text = path.empty() ? std::string_view() : resolver.files().read(path).file->text();
    if (mayExportAnyName(text)) {
      forAnyName_.push_back(position);
      continue;
    }
    while (!(text = text.drop_until(isNameCharacter)).empty()) {
      const llvm::StringRef word = text.take_while(isNameCharacter);
      if (auto& positions = byWord_[word]; positions.empty() || positions.back() != position)
        positions.push_back(position);
      text = text.drop_front(word.size());
    }
  }
}

std::vector<std::string_view> Barrel::specifiersFor(std::string_view name, const ir::Module& module,
                                                    Resolver& resolver) {
  // Indexing costs about as much as this many passes.
  constexpr size_t lookupsBeforeIndex = 32;
  if (++lookups_ == lookupsBeforeIndex)
    index(module, resolver);
  if (lookups_ < lookupsBeforeIndex || name.empty() || !std::ranges::all_of(name, isNameCharacter))
    return module.starExports;
  std::vector<uint32_t> positions;
  std::ranges::merge(forAnyName_, byWord_.lookup(name), std::back_inserter(positions));
  std::vector<std::string_view> specifiers;
  specifiers.reserve(positions.size());
  for (const uint32_t position : positions)
    specifiers.push_back(module.starExports[position]);
  return specifiers;
}

} // namespace durable
