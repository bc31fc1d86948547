#include "checks/run/new_suppressions.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

namespace durable {

IsNewSuppression isMissingFrom(const Report& before, const ChangedFiles& changed) {
  std::multiset<std::tuple<std::string, std::string, bool>> spare;
  for (const Suppression& it : before.suppressions)
    spare.emplace(it.at.file->path(), it.rule, it.line == 0);
  return [spare = std::move(spare), &changed](const Suppression& it) mutable {
    const std::string& path = it.at.file->path();
    const auto file = changed.find(path);
    return !spare.extract({file == changed.end() ? path : file->second.oldPath, it.rule, it.line == 0});
  };
}

std::vector<SuppressionChange> suppressionChanges(const Analysis& head, const Report& after,
                                                  const FindingChanges& comparison,
                                                  const IsNewSuppression& isNew) {
  const std::set<const Finding*> added(comparison.suppressed.begin(), comparison.suppressed.end());
  const auto isOld = [&](const Finding* finding) { return !added.contains(finding); };
  std::vector<SuppressionChange> all;
  all.reserve(after.suppressions.size());
  for (const Suppression& suppression : after.suppressions)
    all.push_back({&suppression, false});
  const SuppressionIndex index(after.suppressions);
  for (const Finding& finding : after.suppressed)
    for (const Suppression* suppression : index.covering(finding))
      all[suppression - after.suppressions.data()].hides.push_back(&finding);
  // Of comments that are alike, the old ones are those that hide what was hidden before.
  std::ranges::stable_sort(all, {}, [&](const SuppressionChange& it) {
    return std::pair(std::ranges::none_of(it.hides, isOld), !it.hides.empty());
  });
  for (SuppressionChange& change : all) {
    change.isNew = isNew(*change.suppression);
    if (!change.isNew)
      std::erase_if(change.hides, isOld);
  }
  std::erase_if(all, [&](const SuppressionChange& it) {
    const Suppression& own = *it.suppression;
    return it.hides.empty() && (!it.isNew || own.isBroad || !own.mistake.empty() ||
                                !head.project().isAskedAbout(own.at.file->path()));
  });
  std::ranges::stable_sort(all, std::less(), [](const SuppressionChange& it) { return it.suppression->at; });
  return all;
}

} // namespace durable
