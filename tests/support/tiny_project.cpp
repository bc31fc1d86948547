#include "tests/support/tiny_project.h"

#include "checks/files/paths.h"
#include "parsers/text.h"
#include "rules/rules.h"
#include "tools/cli/cli.h"

#include <fstream>
#include <llvm/Support/VirtualFileSystem.h>
#include <sstream>

namespace durable::testing {

namespace {

std::unique_ptr<llvm::vfs::FileSystem> inMemory(const FileMap& files) {
  auto memory = std::make_unique<llvm::vfs::InMemoryFileSystem>();
  memory->addFile("/project/.git/HEAD", 0, llvm::MemoryBuffer::getMemBuffer(""));
  for (const auto& [path, text] : files)
    if (!path.starts_with(beforePrefix))
      memory->addFile(paths::join("/project", path), 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  return memory;
}

} // namespace

TinyProject::TinyProject(const FileMap& files) : fileSystem_(inMemory(files)) {
  for (const auto& [name, text] : files) {
    if (!name.starts_with(beforePrefix))
      continue;
    if (changed_.empty())
      before_ = files;
    const std::string path = name.substr(beforePrefix.size());
    changed_[paths::join("/project", path)].oldPath = paths::join("/project", path);
    before_[path] = text;
    if (trim(text).empty())
      before_.erase(path);
  }
}

TinyProject::~TinyProject() = default;

TinyProject::Outcome TinyProject::run(std::vector<std::string> arguments, const std::string& folder,
                                      bool useColour) const {
  std::ostringstream out;
  std::ostringstream err;
  cli::Host host{*fileSystem_, paths::join("/project", folder), out, err, useColour};
  const int status = cli::run(std::move(arguments), host);
  return {status, out.str(), err.str()};
}

const Analysis& TinyProject::analyse(Request request) {
  request.workingFolder = paths::join("/project", request.workingFolder);
  if (!changed_.empty())
    request.base = std::make_shared<Base>([this] { return inMemory(before_); }, changed_);
  analysis_ = std::make_unique<Analysis>(*fileSystem_, std::move(request), rules::all());
  return *analysis_;
}

std::vector<std::string> TinyProject::findings(Request request) {
  const Analysis& analysis = analyse(std::move(request));
  std::vector<std::string> lines;
  for (const Finding& finding : analysis.check().findings)
    lines.push_back(concat(nameOf(finding.severity), " ", finding.rule, " ",
                           analysis.display(finding.at.file->path()), ":",
                           std::to_string(finding.at.begin().line)));
  return lines;
}

std::vector<std::string> TinyProject::faults(Request request) {
  std::vector<std::string> lines = findings(std::move(request));
  std::erase_if(lines, [](const std::string& line) { return line.starts_with("note "); });
  return lines;
}

std::string readSourceFile(const std::string& relativePath) {
  const std::ifstream file(paths::join(DURABLE_SOURCE_DIR, relativePath));
  if (!file)
    throw std::runtime_error("cannot read " + relativePath);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

} // namespace durable::testing
