#include "checks/run/settings_change.h"

#include "checks/files/edited_files.h"
#include "checks/files/paths.h"
#include "checks/project/project_cache.h"

#include <algorithm>
#include <tuple>

namespace durable {
namespace {

std::optional<std::string> textAt(Files& files, const std::string& path) {
  return files.isFile(path) ? std::optional(std::string(files.peek(path).file->text())) : std::nullopt;
}

/// The edits that put the earlier settings back.
FileEdits revertingSettings(const Analysis& head, Files& now, Files& earlier, const ChangedFiles& changed) {
  std::map<std::string, std::string> origins;
  // A file may also change behind a link, or in a submodule.
  for (const Settings* settings : head.allSettings())
    if (!settings->path.empty())
      origins[settings->path] = settings->path;
  for (const auto& [path, file] : changed) {
    // Settings that move with their package are not new there.
    const bool oldFolderStays =
        isSettingsFile(file.oldPath) && now.isFolder(std::string(paths::parent(file.oldPath)));
    if (isSettingsFile(path))
      origins[path] = oldFolderStays || paths::name(path) != paths::name(file.oldPath) ||
                              earlier.isFolder(std::string(paths::parent(path)))
                          ? path
                          : file.oldPath;
    if (oldFolderStays)
      origins.try_emplace(file.oldPath, file.oldPath);
  }
  FileEdits edits;
  for (const auto& [path, origin] : origins)
    if (std::optional<std::string> text = textAt(earlier, origin); text != textAt(now, path))
      edits[path] = std::move(text);
  return edits;
}

/// Whether this one pattern leaves the file out. A dropped exception is taken to.
bool excludesAlone(const LoosenedSetting& setting, std::string_view path) {
  IgnoreRules rules;
  rules.add(paths::parent(setting.path), setting.pattern);
  return setting.pattern.empty() ||
         isExcluded([&](std::string_view /*folder*/) -> const IgnoreRules& { return rules; }, path);
}

/// The same in two analyses of one text.
auto placeAndRuleOf(const Finding& finding) {
  return std::tuple(finding.at.file->path(), finding.at.span.begin, finding.at.span.end, finding.rule);
}

} // namespace

bool isSettingsFile(std::string_view path) {
  return paths::name(path) == settingsFileName || paths::name(path) == ".gitignore";
}

SettingsChange::SettingsChange(const Analysis& head, const Report& after, llvm::vfs::FileSystem& headFiles,
                               llvm::vfs::FileSystem& earlierFiles, const ChangedFiles& changed,
                               const std::optional<FailOn>& failOn) {
  Files earlier(earlierFiles);
  FileEdits edits = revertingSettings(head, head.project().files(), earlier, changed);
  if (edits.empty())
    return;
  std::vector<std::string> edited;
  for (const auto& edit : edits)
    edited.push_back(edit.first);
  files_ = withEdits(headFiles, std::move(edits));
  cache_ = std::make_unique<ProjectCache>(*files_, ProjectCache::OneRun);
  cache_->shareScriptsOf(head.project());
  Request request = head.request();
  request.cache = cache_.get();
  // What a baseline hides is listed apart, and the earlier one may be gone.
  request.baseline.emplace();
  strict_ = std::make_unique<Analysis>(*files_, std::move(request), head.rules());
  listLoosenings(head, edited);

  // Null for one that is accounted for elsewhere.
  std::map<decltype(placeAndRuleOf(Finding())), const Finding*> current;
  for (const std::vector<Finding>* list : {&after.findings, &after.hidden, &after.suppressed})
    for (const Finding& finding : *list)
      if (const Finding*& kept = current[placeAndRuleOf(finding)];
          list == &after.findings && (!kept || kept->severity < finding.severity))
        kept = &finding;
  std::vector<const Finding*> remains;
  for (Finding& finding : strict_->check().findings) {
    const auto found = current.find(placeAndRuleOf(finding));
    const Finding* now = found == current.end() ? nullptr : found->second;
    if (found == current.end() || (now && (now->severity < finding.severity ||
                                           (strict_->fails(finding, failOn) && !head.fails(*now, failOn))))) {
      silenced_.push_back(std::move(finding));
      remains.push_back(now);
    }
  }
  for (size_t i = 0; i < silenced_.size(); ++i)
    blame(head, silenced_[i], remains[i]);
  std::erase_if(loosened_, [&](const LoosenedSetting& it) {
    return it.hides.empty() &&
           (it.kind == Loosening::Kind::Other || (it.kind == Loosening::Kind::FailOn && failOn));
  });
  std::ranges::stable_sort(loosened_, {}, [](const LoosenedSetting& it) { return it.hides.empty(); });
}

SettingsChange::~SettingsChange() = default;

void SettingsChange::listLoosenings(const Analysis& head, const std::vector<std::string>& edited) {
  for (const std::string& path : edited) {
    const FolderSettings& before = strict_->settingsOf(path);
    const FolderSettings& now = head.settingsOf(path);
    // A file that neither analysis reads is another job's business.
    if (before.path == path || now.path == path)
      for (Loosening& loosening : looseningsBetween(before, now))
        loosened_.push_back({std::move(loosening), path});
    loosened_.push_back({{Loosening::Kind::Other, "", "changes what is analysed"}, path});
  }
}

/// `now` is what the head reports in its place, if anything.
void SettingsChange::blame(const Analysis& head, const Finding& finding, const Finding* now) {
  using Kind = Loosening::Kind;
  const std::string& path = finding.at.file->path();
  const bool isLeftOut = isExcluded(head.project().options().excluded, path);
  const auto explains = [&](const LoosenedSetting& it) {
    if (!it.rule.empty() && it.rule != finding.rule)
      return false;
    switch (it.kind) {
    case Kind::RuleOff: return !head.settingsOf(path).selects(finding.rule);
    case Kind::Threshold: return !isLeftOut && (!now || now->severity < finding.severity);
    case Kind::Severity: return now && now->severity < finding.severity;
    case Kind::FailOn: return now && now->severity >= finding.severity;
    case Kind::Exclude: return isLeftOut && excludesAlone(it, path);
    default: return true;
    }
  };
  const auto rank = [&](const LoosenedSetting& it) {
    const std::string_view folder = paths::parent(it.path);
    const bool isAbove = paths::isWithin(path, folder);
    return std::tuple(!explains(it), !isAbove, it.kind, isAbove ? path.size() - folder.size() : 0);
  };
  std::ranges::min_element(loosened_, {}, rank)->hides.push_back(&finding);
}

} // namespace durable
