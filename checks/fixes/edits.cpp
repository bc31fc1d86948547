#include "checks/fixes/edits.h"

#include <algorithm>

namespace durable::fixes {

std::string textAfter(const SourceFile& file, std::span<const Edit> edits) {
  std::string text;
  uint32_t copied = 0;
  for (const Edit& edit : edits) {
    text.append(file.text({copied, edit.at.span.begin})).append(edit.text);
    copied = edit.at.span.end;
  }
  return text.append(file.text().substr(copied));
}

const Fix* preferredFix(const Finding& finding, bool allowsUnsafe) {
  const auto found =
      std::ranges::find_if(finding.fixes, [&](const Fix& fix) { return fix.isSafe || allowsUnsafe; });
  return found == finding.fixes.end() ? nullptr : &*found;
}

bool Batch::add(const Fix& fix) {
  for (const Edit& edit : fix.edits)
    for (const Edit& earlier : edits_)
      if (edit.at.file == earlier.at.file && edit.at.span.begin <= earlier.at.span.end &&
          earlier.at.span.begin <= edit.at.span.end)
        return false;
  edits_.insert(edits_.end(), fix.edits.begin(), fix.edits.end());
  return true;
}

} // namespace durable::fixes
