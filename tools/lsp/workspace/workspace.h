#pragma once

#include "tools/lsp/protocol/places.h"
#include "tools/lsp/workspace/live_check.h"

#include <list>

namespace durable::lsp {

/// A place as the editor has it.
struct Spot {
  std::string uri;
  Range range;
};

/// The editor's folders and open documents, and the findings in them. A file that is opened through a link
/// goes by the path that the analysis gives it, and either path finds it.
class Workspace {
public:
  Workspace(llvm::vfs::FileSystem& disk, Selection selection)
      : disk_(disk), selection_(std::move(selection)) {}

  Encoding encoding = Encoding::Utf16;

  void addFolder(const std::string& path);
  void removeFolder(const std::string& path);
  void open(Document document);
  void close(const std::string& path);
  /// Null if it is not open.
  const Document* document(std::string_view path) const;
  /// The same, for the sake of changing it.
  Document* edit(std::string_view path);
  const Documents& documents() const { return documents_; }
  void lookAtDisk(const std::atomic<bool>& interrupted);

  bool isCurrent() const { return isCurrent_; }
  /// Brings the findings up to date, or throws `Cancelled` if the flag is set first. In a monorepo that is
  /// yet to be judged it only previews the open documents, and the next call does the rest. `onFailure` is
  /// told once of each reason for which `check` would refuse to run.
  void refresh(const std::atomic<bool>& cancelled, const std::function<void(const std::string&)>& onFailure);

  // These hold from a finished `refresh` to the next change.
  using Findings = std::vector<const Finding*>;
  const std::map<std::string, Findings, std::less<>>& findingsByPath() const { return findings_; }
  const Findings& findingsIn(std::string_view path) const;
  std::vector<const Analysis*> analyses() const;
  /// Nothing if its text has been deleted from a half-typed document.
  std::optional<Spot> spotOf(Location at) const;
  std::string uriFor(std::string_view path) const;

private:
  std::vector<LiveCheck*> checks() const;
  std::string canonical(const std::string& path) const;
  std::string_view nameOfOpen(std::string_view path) const;
  void putForward(Document document);
  void replaced(const std::string& path);
  void addLinkedFolders();
  void groupLoneFiles();
  std::vector<std::string> openPackagesOf(const LiveCheck& check) const;
  void indexFindings();

  llvm::vfs::FileSystem& disk_;
  Selection selection_;
  Documents documents_;
  /// The canonical path of each open document, by the client's.
  std::map<std::string, std::string, std::less<>> names_;
  /// By the client's path: those whose file is also open under another path, and was last changed there.
  Documents standingBy_;
  std::map<std::string, std::unique_ptr<LiveCheck>> folders_;
  /// The documents outside every folder, by the root of their project and whether it is a real one.
  std::map<std::pair<std::string, bool>, std::unique_ptr<LiveCheck>> loneFiles_;
  std::list<Finding> syntaxErrors_;
  std::map<std::string, Findings, std::less<>> findings_;
  bool isCurrent_ = true;
};

} // namespace durable::lsp
