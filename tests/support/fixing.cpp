#include "tests/support/fixing.h"

#include "checks/project/paths.h"
#include "rules/rules.h"
#include "tools/fix/plan.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace durable::testing {

FileMap fixed(FileMap files, bool allowsUnsafe, Request request) {
  llvm::vfs::InMemoryFileSystem memory;
  memory.addFile("/project/.git/HEAD", 0, llvm::MemoryBuffer::getMemBuffer(""));
  for (const auto& [path, text] : files)
    memory.addFile(paths::join("/project", path), 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  request.workingFolder = "/project";
  const Analysis analysis(memory, std::move(request), rules::all());
  const fix::Plan plan = fix::planFixes(memory, analysis, analysis.check(), allowsUnsafe);
  if (!plan.refused.empty())
    throw std::runtime_error(plan.refused[0].first + ": " + plan.refused[0].second);
  for (const fix::FileChange& change : plan.changes)
    files[analysis.display(change.path)] = change.after;
  return files;
}

} // namespace durable::testing
