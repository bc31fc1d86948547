#include "checks/files/resolver.h"

#include "checks/files/cache/inputs.h"
#include "checks/files/package_version.h"
#include "checks/files/paths.h"
#include "checks/files/resolution/search.h"
#include "parsers/text.h"

namespace durable {
namespace {

std::string questionOf(std::string_view importer, std::string_view name) {
  return concat(importer, std::string_view("\0", 1), name);
}

} // namespace

struct Resolver::State : resolution::Layout {
  using Layout::Layout;
  /// By folder and specifier, since the files of a folder import much the same.
  OnceMap<Answer> searches;
  OnceMap<std::string> realFolders;
};

Resolver::Resolver(Files& files) : files_(files) {}

Resolver::~Resolver() = default;

bool Resolver::configure(std::vector<std::string> manifests, std::vector<Bundling> bundlings) {
  bundlings_ = std::move(bundlings);
  state_ = std::make_unique<State>(files_, std::move(manifests), bundlings_);
  state_->packagesToRead = packagesToRead_;
  bool allHold = true;
  const auto askAgain = [&](auto& answers, auto ask) {
    for (const auto& answered : answers.take()) {
      const std::string& question = answered.first;
      const std::string importer = question.substr(0, question.find('\0'));
      const std::string_view name = std::string_view(question).substr(importer.size() + 1);
      allHold &= answers.get(question, [&] { return (this->*ask)(importer, name); }) == answered.second;
    }
  };
  askAgain(answers_, &Resolver::search);
  askAgain(versions_, &Resolver::searchVersion);
  return allHold;
}

const ir::Module* Resolver::resolve(const ir::Module& importer, std::string_view specifier) {
  const std::string& path = locate(importer.file->path(), specifier);
  return path.empty() ? nullptr : &files_.module(path);
}

const std::string& Resolver::locate(const std::string& importer, std::string_view specifier) {
  return answerFor(importer, specifier).script;
}

std::string Resolver::locateJson(const std::string& importer, std::string_view specifier) {
  return answerFor(importer, specifier).json;
}

std::string Resolver::locateSql(const std::string& importer, std::string_view specifier) {
  return answerFor(importer, specifier.substr(0, specifier.rfind("?raw"))).sql;
}

std::string Resolver::whyUnresolved(const std::string& importer, std::string_view specifier) {
  return answerFor(importer, specifier).why;
}

std::string Resolver::scriptAt(const std::string& path) {
  const cache::Asked asked(cache::Input::Other, path);
  return resolution::findScript(*state_, path);
}

Version Resolver::versionOf(std::string_view package, const std::string& importer) {
  const std::string question = questionOf(importer, package);
  const cache::Asked asked(cache::Input::Version, question);
  return versions_.get(question, [&] { return searchVersion(importer, package); });
}

const Resolver::Answer& Resolver::answerFor(const std::string& importer, std::string_view specifier) {
  const std::string question = questionOf(importer, specifier);
  const cache::Asked asked(cache::Input::Import, question);
  return answers_.get(question, [&] { return search(importer, specifier); });
}

const std::string& Resolver::realFolderOf(const std::string& importer) {
  return state_->realFolders.get(importer,
                                 [&] { return std::string(paths::parent(files_.realPath(importer))); });
}

Resolver::Answer Resolver::search(const std::string& importer, std::string_view specifier) {
  std::string real = realFolderOf(importer);
  std::string rest(specifier);
  // A folder outside the project goes by the name of its link, whose parent is another.
  while (rest.starts_with("../") && real != "/" && real != files_.canonical(real)) {
    real.resize(paths::parent(real).size());
    rest.replace(0, 3, rest.starts_with("../../") ? "" : "./");
  }
  const std::string& folder = files_.canonical(real);
  return state_->searches.get(questionOf(folder, rest),
                              [&] { return resolution::findImport(*state_, folder, rest); });
}

Version Resolver::searchVersion(const std::string& importer, std::string_view package) {
  const std::string& folder = files_.canonical(realFolderOf(importer));
  return findPackageVersion(files_, folder, package,
                            [&](std::string_view name) { return state_->workspace.named(folder, name); });
}

} // namespace durable
