#include "tools/review/changes/comparison.h"

#include "checks/report/fingerprints.h"

#include <functional>

namespace durable::review {
namespace {

/// A finding, with its path and line as they are in the head.
struct Candidate {
  const Finding* finding;
  Identity identity;
  /// Nothing if the line is gone.
  std::optional<uint32_t> line;
  const Finding* partner = nullptr;
};

std::vector<Candidate> candidatesOf(const Revision& revision) {
  std::vector<Candidate> candidates;
  for (const Finding& finding : revision.report().findings) {
    candidates.push_back({&finding, identityOf(revision.project(), finding, "/"), finding.at.begin().line});
    candidates.back().identity.path = revision.pathOf(finding.at);
  }
  return candidates;
}

void carryForward(std::vector<Candidate>& before, const Diff& diff) {
  std::map<std::string_view, std::string> newPaths;
  for (const auto& [path, file] : diff.files)
    newPaths[file.oldPath] = path;
  for (Candidate& candidate : before)
    if (const auto path = newPaths.find(candidate.identity.path); path != newPaths.end()) {
      candidate.identity.path = path->second;
      candidate.line = diff.find(path->second)->follow(*candidate.line);
    }
}

void pairUp(std::vector<Candidate>& before, std::vector<Candidate>& after,
            const std::function<bool(const Candidate&, const Candidate&)>& isSame) {
  for (Candidate& now : after)
    for (Candidate& then : before)
      if (!now.partner && !then.partner && now.finding->rule == then.finding->rule && isSame(then, now)) {
        now.partner = then.finding;
        then.partner = now.finding;
      }
}

} // namespace

Comparison compare(const Revision& base, const Revision& head, const Diff& diff) {
  std::vector<Candidate> before = candidatesOf(base);
  std::vector<Candidate> after = candidatesOf(head);
  carryForward(before, diff);
  // Lines come first, so that of two identical faults the added one is the new one.
  pairUp(before, after, [](const Candidate& then, const Candidate& now) {
    return then.line == now.line && then.identity.path == now.identity.path &&
           then.identity.code == now.identity.code;
  });
  pairUp(before, after,
         [](const Candidate& then, const Candidate& now) { return then.identity == now.identity; });
  // The class or function went to another file.
  pairUp(before, after, [](const Candidate& then, const Candidate& now) {
    return !now.identity.scope.empty() && then.identity.scope == now.identity.scope &&
           then.identity.code == now.identity.code;
  });

  Comparison comparison;
  for (const Candidate& now : after)
    if (!now.partner || now.partner->severity < now.finding->severity)
      comparison.introduced.push_back(now.finding);
  // A fault that was only rewritten is reported anew, but it was not fixed.
  pairUp(before, after, [](const Candidate& then, const Candidate& now) {
    return then.identity.path == now.identity.path && then.identity.scope == now.identity.scope;
  });
  for (const Candidate& then : before)
    if (!then.partner)
      comparison.fixed.push_back(then.finding);
  return comparison;
}

Comparison compareByLines(const Revision& head, const Diff& diff) {
  const auto isChanged = [&](Location at, Position last) {
    const FileDiff* file = diff.find(head.pathOf(at));
    return file ? file->touches(*at.file, at.begin().line, last.line) : diff.isCutShort;
  };
  Comparison comparison;
  for (const Finding& finding : head.report().findings)
    if (isChanged(finding.at, finding.at.end()) ||
        std::ranges::any_of(finding.evidence,
                            [&](const Evidence& it) { return isChanged(it.at, it.at.begin()); }))
      comparison.introduced.push_back(&finding);
  return comparison;
}

} // namespace durable::review
