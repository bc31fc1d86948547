#include "tools/lsp/workspace/workspace.h"

#include "checks/files/paths.h"
#include "parsers/text.h"

namespace durable::lsp {

std::vector<LiveCheck*> Workspace::checks() const {
  std::vector<LiveCheck*> all;
  all.reserve(folders_.size() + loneFiles_.size());
  for (const auto& [folder, check] : folders_)
    all.push_back(check.get());
  for (const auto& [root, check] : loneFiles_)
    all.push_back(check.get());
  return all;
}

void Workspace::addFolder(const std::string& path) {
  if (folders_.contains(path))
    return;
  const Request request{.workingFolder = path, .paths = {path}, .selection = selection_};
  folders_[path] = std::make_unique<LiveCheck>(disk_, documents_, request, true);
  isCurrent_ = false;
}

void Workspace::removeFolder(const std::string& path) {
  folders_.erase(path);
  isCurrent_ = false;
}

std::string Workspace::canonical(const std::string& path) const {
  Files files(disk_);
  std::vector<std::string> roots;
  roots.reserve(folders_.size() + 1);
  for (const auto& [folder, check] : folders_)
    roots.push_back(projectRoot(files, folder, folder));
  roots.push_back(projectRoot(files, paths::join(path, "entry"), "/"));
  files.nameThrough(roots);
  return files.canonical(path);
}

std::string_view Workspace::nameOfOpen(std::string_view path) const {
  const auto found = names_.find(path);
  return found == names_.end() ? path : std::string_view(found->second);
}

void Workspace::open(Document document) {
  const std::string path = document.path();
  close(path);
  document.rename(names_[path] = canonical(path));
  putForward(std::move(document));
}

void Workspace::putForward(Document document) {
  const std::string name = document.path();
  if (auto other = documents_.extract(name)) {
    other.key() = pathOf(other.mapped().uri());
    standingBy_.insert(std::move(other));
  }
  documents_.emplace(name, std::move(document));
  replaced(name);
}

void Workspace::close(const std::string& path) {
  const auto closed = names_.extract(path);
  if (!closed || standingBy_.erase(path) > 0)
    return;
  const std::string& name = closed.mapped();
  documents_.erase(name);
  std::ranges::for_each(checks(), &LiveCheck::documentClosed);
  const auto next = std::ranges::find(standingBy_, name, [](const auto& it) { return it.second.path(); });
  if (next == standingBy_.end())
    replaced(name);
  else
    putForward(std::move(standingBy_.extract(next).mapped()));
}

/// A document has taken the place of the file on disk, or has given it back.
void Workspace::replaced(const std::string& path) {
  const bool isOnDisk = Files(disk_).isFile(path);
  for (LiveCheck* check : checks()) {
    check->fileChanged(path);
    if (!isOnDisk)
      check->layoutChanged();
  }
  isCurrent_ = false;
}

const Document* Workspace::document(std::string_view path) const {
  const auto found = documents_.find(nameOfOpen(path));
  return found == documents_.end() ? nullptr : &found->second;
}

Document* Workspace::edit(std::string_view path) {
  const auto name = names_.find(path);
  if (name == names_.end())
    return nullptr;
  if (auto waiting = standingBy_.extract(name->first))
    putForward(std::move(waiting.mapped()));
  isCurrent_ = false;
  return &documents_.at(name->second);
}

void Workspace::lookAtDisk(const std::atomic<bool>& interrupted) {
  for (LiveCheck* check : checks()) {
    check->lookAtDisk(interrupted);
    isCurrent_ &= check->isCurrent();
  }
}

/// A link that leads out of the project is searched only if it is named, as opening a file in it does.
void Workspace::addLinkedFolders() {
  const Files files(disk_);
  for (const auto& [folder, check] : folders_) {
    std::set<std::string> named{folder};
    for (const auto& [path, document] : documents_) {
      if (!paths::isWithin(path, folder) || contains(path, "/node_modules/"))
        continue;
      for (std::string at(paths::parent(path)); at.size() > folder.size();
           at.resize(paths::parent(at).size()))
        if (files.realPath(at) !=
            paths::join(files.realPath(std::string(paths::parent(at))), paths::name(at)))
          named.insert(at);
    }
    check->setPaths({named.begin(), named.end()});
  }
}

void Workspace::groupLoneFiles() {
  Files files(disk_);
  std::map<std::pair<std::string, bool>, std::vector<std::string>> groups;
  for (const auto& entry : documents_) {
    const std::string& path = entry.first;
    const auto holdsIt = [&](const auto& folder) { return paths::isWithin(path, folder.first); };
    if (std::ranges::any_of(folders_, holdsIt) || contains(path, "/node_modules/"))
      continue;
    // Taken for a folder, the file is its own root only if no project is around it. It may then be in a home
    // folder, which is too much to walk.
    const std::string root = projectRoot(files, paths::join(path, "entry"), "/");
    const bool isInProject = root != path;
    groups[{isInProject ? root : std::string(paths::parent(path)), isInProject}].push_back(path);
  }
  std::erase_if(loneFiles_, [&](const auto& entry) { return !groups.contains(entry.first); });
  for (auto& [key, members] : groups) {
    std::unique_ptr<LiveCheck>& check = loneFiles_[key];
    if (!check)
      check = std::make_unique<LiveCheck>(
          disk_, documents_, Request{.workingFolder = key.first, .selection = selection_}, key.second);
    check->setPaths(std::move(members));
  }
}

void Workspace::refresh(const std::atomic<bool>& cancelled,
                        const std::function<void(const std::string&)>& onFailure) {
  if (isCurrent_)
    return;
  for (auto& [path, document] : documents_)
    if (const Document::Settled settled = document.settle(); settled.hasChanged)
      for (LiveCheck* check : checks())
        check->fileChanged(path, settled.parsed);
  addLinkedFolders();
  groupLoneFiles();
  bool isWhole = true;
  for (LiveCheck* check : checks())
    if (const auto packages = check->hasRun() ? std::vector<std::string>() : openPackagesOf(*check);
        !packages.empty()) {
      check->preview(packages, cancelled);
      isWhole = false;
    } else if (const std::string failure = check->refresh(cancelled); !failure.empty()) {
      onFailure(failure);
    }
  indexFindings();
  isCurrent_ = isWhole;
}

/// The packages that hold open documents, and are only part of what the check covers.
std::vector<std::string> Workspace::openPackagesOf(const LiveCheck& check) const {
  Files files(disk_);
  const auto isPackage = [&](std::string_view folder) {
    return files.isFile(paths::join(folder, "package.json"));
  };
  std::vector<std::string> packages;
  for (const auto& [path, document] : documents_) {
    std::string_view folder = paths::parent(path);
    while (!folder.empty() && !isPackage(folder))
      folder = paths::parent(folder);
    if (folder != check.folder() && !folder.empty() && paths::isWithin(folder, check.folder()))
      packages.emplace_back(folder);
  }
  return packages;
}

void Workspace::indexFindings() {
  findings_.clear();
  syntaxErrors_.clear();
  // Folders may overlap, or share a repository.
  std::set<std::tuple<Location, std::string_view, std::string_view>> seen;
  const auto add = [&](const Finding& finding) {
    if (seen.emplace(finding.at, finding.rule, finding.message).second)
      findings_[finding.at.file->path()].push_back(&finding);
  };
  for (const LiveCheck* check : checks()) {
    std::ranges::for_each(check->findings(), add);
    for (const auto& [path, document] : documents_)
      if (document.brokenConfig())
        for (Finding& error : check->syntaxErrorsOf(document.brokenConfig()))
          add(syntaxErrors_.emplace_back(std::move(error)));
  }
}

const Workspace::Findings& Workspace::findingsIn(std::string_view path) const {
  static const Findings none;
  const auto found = findings_.find(nameOfOpen(path));
  return found == findings_.end() ? none : found->second;
}

std::vector<const Analysis*> Workspace::analyses() const {
  std::vector<const Analysis*> all;
  for (const LiveCheck* check : checks())
    if (check->analysis())
      all.push_back(check->analysis());
  return all;
}

std::string Workspace::uriFor(std::string_view path) const {
  const Document* open = document(path);
  return open ? open->uri() : uriOf(path);
}

std::optional<Spot> Workspace::spotOf(Location at) const {
  const Document* open = document(at.file->path());
  const std::optional<Span> span = open ? open->shownSpan(at) : at.span;
  if (!span)
    return std::nullopt;
  return Spot{uriFor(at.file->path()), rangeOf(open ? open->shown() : *at.file, *span, encoding)};
}

} // namespace durable::lsp
