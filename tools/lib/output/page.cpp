#include "tools/lib/output/page.h"

#include "checks/files/paths.h"
#include "parsers/text.h"
#include "rules/rules.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace durable::output {
namespace {

std::string linkInWords(std::string_view label, std::string_view page) {
  if (contains(page, "/"))
    return concat(label, " (durable-tidy's ",
                  ticked(paths::join("/docs/rules", concat(page, ".md")).substr(1)), ")");
  return label == page ? ticked(page)
                       : concat(label, " (", ticked(concat("durable-tidy explain ", page)), ")");
}

} // namespace

std::string standalonePage(const Rule& rule) {
  const llvm::Regex link(R"(\[([^][]*)\]\(([-./[:alnum:]]+)\.md(#[^)]*)?\))");
  std::string page;
  llvm::StringRef rest = rules::pageOf(rule);
  for (llvm::SmallVector<llvm::StringRef> parts; link.match(rest, &parts);) {
    page.append(rest.begin(), parts[0].begin());
    page += linkInWords(parts[1], parts[2]);
    rest = rest.drop_front(static_cast<size_t>(parts[0].end() - rest.begin()));
  }
  return page + rest.str();
}

} // namespace durable::output
