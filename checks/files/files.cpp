#include "checks/files/files.h"

#include "checks/files/cache/inputs.h"
#include "checks/files/cache/saved_documents.h"
#include "checks/files/cache/saved_modules.h"
#include "checks/files/cache/stamps.h"
#include "checks/files/paths.h"
#include "parsers/config/yaml.h"
#include "parsers/limits.h"
#include "parsers/text.h"

#include <llvm/Support/VirtualFileSystem.h>
#include <system_error>

namespace durable {
namespace {

thread_local FilesRead* recorded = nullptr;

bool haveSameText(const SourceFile& one, const SourceFile& other) {
  return &one == &other || (one.text() == other.text() && one.hadByteOrderMark() == other.hadByteOrderMark());
}

Files::Contents contentsOf(llvm::vfs::FileSystem& fileSystem, const std::string& path,
                           const llvm::ErrorOr<llvm::vfs::Status>& status) {
  const auto refuse = [&](const std::string& why) {
    return Files::Contents{std::make_shared<SourceFile>(path, ""), why};
  };
  if (status && !status->isRegularFile())
    return refuse("it is not a regular file");
  if (status && status->getSize() > limits::fileBytes)
    return refuse(concat("it is larger than the limit of ", std::to_string(limits::fileBytes >> 20), " MB"));
  // With both flags it is read and not mapped. A mapped file that is cut short would end the process.
  const auto buffer =
      fileSystem.getBufferForFile(path, status ? static_cast<int64_t>(status->getSize()) : -1, true, true);
  if (!buffer)
    return refuse(concat("it cannot be read (", buffer.getError().message(), ")"));
  const llvm::StringRef text = (*buffer)->getBuffer();
  if (text.take_front(8).contains('\0'))
    return refuse("it is not UTF-8 text (it may be binary or UTF-16)");
  return {std::make_shared<SourceFile>(path, text.str()), ""};
}

} // namespace

Files::Recording::Recording(FilesRead& into) {
  recorded = &into;
}

Files::Recording::~Recording() {
  recorded = nullptr;
}

bool Files::isFile(const std::string& path) {
  const cache::Asked asked(cache::Input::IsFile, path);
  return isFile_.get(path, [&] {
    const auto status = fileSystem_.status(path);
    return status && !status->isDirectory();
  });
}

bool Files::isFolder(const std::string& path) const {
  const cache::Asked asked(cache::Input::Other, path);
  const auto status = fileSystem_.status(path);
  return status && status->isDirectory();
}

bool Files::exists(const std::string& path) const {
  const cache::Asked asked(cache::Input::Other, path);
  return fileSystem_.exists(path);
}

std::vector<Files::Entry> Files::list(const std::string& folder, std::string& error) const {
  const cache::Asked asked(cache::Input::Other, folder);
  using Type = llvm::sys::fs::file_type;
  std::vector<Entry> entries;
  std::error_code code;
  for (auto entry = fileSystem_.dir_begin(folder, code); !code && entry != llvm::vfs::directory_iterator();
       entry.increment(code)) {
    std::string path = entry->path().str();
    const bool leadsToFolder =
        entry->type() == Type::directory_file || (entry->type() != Type::regular_file && isFolder(path));
    entries.push_back({std::move(path), leadsToFolder, entry->type() == Type::symlink_file});
  }
  if (code)
    error = concat("it cannot be read (", code.message(), ")");
  std::ranges::sort(entries, {}, &Entry::path);
  if (!keepsPeeked_) {
    const std::string real = realPath(folder);
    for (const Entry& entry : entries)
      if (!entry.isLink)
        realPaths_.get(entry.path, [&] {
          return real == folder ? entry.path : paths::join(real, paths::name(entry.path));
        });
  }
  return entries;
}

std::string Files::realPath(const std::string& path) const {
  const cache::Asked asked(cache::Input::Other, path);
  return keepsPeeked_ ? findRealPath(path) : realPaths_.get(path, [&] { return findRealPath(path); });
}

std::string Files::findRealPath(const std::string& path) const {
  if (llvm::SmallString<256> real; !fileSystem_.getRealPath(path, real))
    return std::string(real);
  const std::string folder(paths::parent(path));
  return folder.empty() ? path : paths::join(realPath(folder), paths::name(path));
}

const std::string& Files::canonical(const std::string& path) const {
  const cache::Asked asked(cache::Input::Canonical, path);
  return canonical_.get(path, [&] {
    std::string real = realPath(path);
    if (real != path && !ir::isScriptPath(real) && !isFolder(path))
      real = paths::join(realPath(std::string(paths::parent(path))), paths::name(path));
    for (const Link& spelling : spellings_)
      if (paths::isWithin(real, spelling.target))
        return paths::join(spelling.path, paths::relative(real, spelling.target));
    return path;
  });
}

Files::Contents Files::load(const std::string& path) const {
  const auto status = fileSystem_.status(path);
  Contents contents = contentsOf(fileSystem_, path, status);
  if (!store_)
    return contents;
  contents.digest = cache::digestOf(cache::digestOfFile(*contents.file), contents.error);
  const std::optional<cache::Digest>& saved = savedDigests_.get(
      path, [&] { return status ? cache::findDigest(*store_, path, *status) : std::nullopt; });
  if (!saved && contents.error.empty() && status)
    cache::saveDigest(*store_, path, *status, contents.digest);
  // It has changed during the run, and what is made of it would be saved as that of the old text.
  if (saved && *saved != contents.digest)
    store_->spoil();
  return contents;
}

std::optional<cache::Digest> Files::savedDigest(const std::string& path) const {
  return savedDigests_.get(path, [&] {
    const auto status = fileSystem_.status(path);
    return status && store_ ? cache::findDigest(*store_, path, *status) : std::nullopt;
  });
}

Files::Contents Files::peek(const std::string& path) const {
  const cache::Asked asked(cache::Input::Other, path);
  return keepsPeeked_ ? read(path) : load(path);
}

const Files::Contents& Files::read(const std::string& path) const {
  const cache::Asked asked(cache::Input::Text, path);
  const Contents& contents = contents_.get(path, [&] { return load(path); });
  if (recorded)
    recorded->emplace(contents.file.get(), nullptr);
  return contents;
}

const ir::Module& Files::module(const std::string& given) {
  const std::string& path = canonical(given);
  const cache::Asked asked(cache::Input::Text, path);
  const ir::Module& module = *modules_.get(path, [&] {
    const Contents& contents = read(path);
    if (contents.error.empty())
      return store_ ? cache::lowered(*store_, contents.file) : ir::lower(contents.file);
    auto refused = std::make_unique<ir::Module>();
    refused->file = contents.file;
    refused->problems.push_back({{}, contents.error});
    return refused;
  });
  if (recorded)
    (*recorded)[module.file.get()] = &module;
  return module;
}

const config::Value& Files::json(const std::string& path) {
  const cache::Asked asked(cache::Input::Text, path);
  return data_.get(
      path, [&] { return isFile(path) ? cache::readJson(store_, *read(path).file).root : config::Value(); });
}

const config::Value& Files::yaml(const std::string& path) {
  const cache::Asked asked(cache::Input::Text, path);
  return data_.get(path, [&] { return config::readYaml(read(path).file->text()); });
}

std::shared_ptr<const SourceFile> Files::held(const std::string& path) const {
  const Contents* contents = contents_.find(path);
  return contents ? contents->file : nullptr;
}

void Files::share(const Files& other, const std::string& path) {
  const Contents* theirs = other.contents_.find(path);
  if (!theirs || !theirs->error.empty())
    return;
  const Contents& own = contents_.get(path, [&] {
    Contents found = store_ && savedDigest(path) == theirs->digest ? *theirs : load(path);
    if (found.error.empty() && haveSameText(*found.file, *theirs->file))
      found.file = theirs->file;
    return found;
  });
  if (const auto* module = other.modules_.find(path); module && own.file == theirs->file)
    modules_.get(path, [&] { return *module; });
}

bool Files::reload(const std::string& path, std::shared_ptr<const ir::Module> parsed) {
  const Contents* before = contents_.find(path);
  if (!before && !parsed)
    return true;
  Contents now = load(path);
  if (before && before->error == now.error && haveSameText(*before->file, *now.file))
    return false;
  contents_.erase(path);
  modules_.erase(path);
  data_.erase(path);
  if (parsed && now.error.empty() && haveSameText(*parsed->file, *now.file)) {
    now.file = parsed->file;
    modules_.get(path, [&] { return std::move(parsed); });
  }
  contents_.get(path, [&] { return std::move(now); });
  return true;
}

void Files::forgetWhichExist() {
  isFile_.clear();
  data_.clear();
}

bool Files::nameThrough(const std::vector<std::string>& paths) {
  std::vector<Link> spellings;
  for (const std::string& path : paths) {
    std::string target = realPath(path);
    if (std::ranges::none_of(spellings, [&](const Link& it) { return paths::isWithin(target, it.target); }))
      spellings.push_back({path, std::move(target)});
  }
  if (spellings == spellings_)
    return false;
  spellings_ = std::move(spellings);
  canonical_.clear();
  return true;
}

bool Files::isRelinked(const std::string& path) {
  if (!canonical_.find(path))
    return false;
  const std::string before = canonical(path);
  canonical_.erase(path);
  return canonical(path) != before;
}

} // namespace durable
