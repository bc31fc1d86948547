#include "checks/report/matching.h"

#include "parsers/text.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

namespace durable {
namespace {

std::vector<std::string_view> wordsApartFromNumbers(std::string_view code) {
  std::vector<std::string_view> words = split(code, ' ');
  std::erase_if(words, [](std::string_view word) { return word[0] >= '0' && word[0] <= '9'; });
  return words;
}

bool shareAName(std::string_view scope, std::string_view other) {
  const std::vector<std::string_view> names = split(scope, '.');
  return scope == other || std::ranges::any_of(split(other, '.'), [&](std::string_view name) {
           return std::ranges::count(names, name) > 0;
         });
}

/// Mildest first.
std::vector<size_t> byGravity(const std::vector<Sighting>& sightings) {
  std::vector<size_t> order(sightings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](size_t i) { return std::tie(sightings[i].record.severity, sightings[i].record.cost); });
  return order;
}

class Matcher {
public:
  Matcher(const Project& project, std::vector<Sighting>& earlier, std::vector<Sighting>& later)
      : project_(project), earlier_(earlier), later_(later), earlierOrder_(byGravity(earlier)),
        laterOrder_(byGravity(later)) {}

  /// From the surest sign to the weakest. A place counts as renamed only if its old name is gone, so a copy
  /// of a fault is never taken for the original.
  void run() {
    // Lines come first, so that of two identical faults the added one is the new one.
    pass(OnItsLine, [](const Sighting& it) {
      return concat(it.record.identity.path, "\n", std::to_string(it.line.value_or(0)), "\n",
                    it.record.identity.code);
    });
    pass(Anywhere, keyOf({&Identity::path, &Identity::scope, &Identity::code}));
    pass(WhoseScopeIsGone, keyOf({&Identity::scope, &Identity::code}));
    const auto hasSameCode = [&](const FindingRecord& then, const FindingRecord& now) {
      return isSameCode(then, now);
    };
    pass(Anywhere, keyOf({&Identity::path, &Identity::scope}), hasSameCode);
    pass(WhoseScopeIsGone, keyOf({&Identity::path}), hasSameCode);
    pass(WhoseFileIsGone, keyOf({}), [&](const FindingRecord& then, const FindingRecord& now) {
      return shareAName(then.identity.scope, now.identity.scope) && isSameCode(then, now);
    });
  }

private:
  /// The earlier findings that a pass looks for.
  enum Sought : uint8_t { OnItsLine, Anywhere, WhoseScopeIsGone, WhoseFileIsGone };
  using Key = std::function<std::string(const Sighting&)>;
  using Test = std::function<bool(const FindingRecord& then, const FindingRecord& now)>;

  static Key keyOf(std::vector<std::string Identity::*> parts) {
    return [parts = std::move(parts)](const Sighting& it) {
      std::string key;
      for (const auto part : parts)
        key += concat(it.record.identity.*part, "\n");
      return key;
    };
  }

  bool isSought(const Sighting& then, Sought sought) const {
    if (sought == OnItsLine)
      return then.line.has_value();
    if (sought == Anywhere || then.isPinned)
      return !then.isPinned;
    const Identity& identity = then.record.identity;
    if (!project_.files().isFile(identity.path))
      return true;
    if (sought == WhoseFileIsGone || !ir::isScriptPath(identity.path))
      return false;
    const ir::Module& module = project_.files().module(identity.path);
    return module.problems.empty() && !hasScope(module, identity.scope);
  }

  /// Among those with one rule and one key, it pairs equals first, and what has become worse last.
  void pass(Sought sought, const Key& key, const Test& fits = nullptr) {
    const auto ruleAndKey = [&](const Sighting& it) {
      return concat(it.record.identity.rule, "\n", key(it));
    };
    std::map<std::string, std::list<size_t>> waiting;
    for (const size_t i : earlierOrder_)
      if (!earlier_[i].partner && isSought(earlier_[i], sought))
        waiting[ruleAndKey(earlier_[i])].push_back(i);
    const std::array<Test, 3> preferences{
        [](const auto& then, const auto& now) {
          return then.severity == now.severity && then.cost == now.cost;
        },
        [](const auto& then, const auto& now) { return howItWorsened(then, now).empty(); },
        [](const auto& /*then*/, const auto& /*now*/) { return true; }};
    for (const Test& isPreferred : preferences)
      for (const size_t i : laterOrder_) {
        Sighting& now = later_[i];
        const auto group = now.partner ? waiting.end() : waiting.find(ruleAndKey(now));
        if (group == waiting.end())
          continue;
        const auto found = std::ranges::find_if(group->second, [&](size_t then) {
          return isPreferred(earlier_[then].record, now.record) &&
                 (!fits || fits(earlier_[then].record, now.record));
        });
        if (found == group->second.end())
          continue;
        now.partner = *found;
        earlier_[*found].partner = i;
        group->second.erase(found);
      }
  }

  /// Whether the code differs only in numbers, and in names that were replaced by new ones.
  bool isSameCode(const FindingRecord& then, const FindingRecord& now) {
    const std::string& was = then.identity.code;
    const std::string& is = now.identity.code;
    // A number or a name may be what decides the cost.
    if (was == is || (now.hasCost() && !then.hasCost()))
      return was == is;
    const std::vector<std::string_view> before = wordsApartFromNumbers(was);
    const std::vector<std::string_view> after = wordsApartFromNumbers(is);
    const bool isShorterCutOff = (before.size() < after.size() ? was : is).size() >= identityCodeLength;
    if (before.size() != after.size() && !isShorterCutOff)
      return false;
    const std::set<std::string_view>& names = namesIn(now.identity.path);
    for (size_t i = 0; i < std::min(before.size(), after.size()); ++i)
      if (before[i] != after[i] && (names.contains(before[i]) || !names.contains(after[i])))
        return false;
    return true;
  }

  /// What a script declares or imports, and what a config hosts.
  const std::set<std::string_view>& namesIn(const std::string& path) {
    const auto [entry, isNew] = names_.try_emplace(path);
    std::set<std::string_view>& names = entry->second;
    if (!isNew)
      return names;
    if (ir::isScriptPath(path)) {
      const ir::Module& module = project_.files().module(path);
      for (const ir::Class* definition : module.classes)
        names.insert(definition->name);
      for (const ir::Function* function : module.functions)
        names.insert(function->name);
      for (const ir::Variable* variable : module.variables)
        names.insert(variable->name);
    }
    for (const Worker& worker : project_.workers())
      if (worker.path() == path)
        for (const Hosting& hosting : worker.hostings)
          names.insert(hosting.declared->name);
    return names;
  }

  const Project& project_;
  std::vector<Sighting>& earlier_;
  std::vector<Sighting>& later_;
  std::vector<size_t> earlierOrder_;
  std::vector<size_t> laterOrder_;
  std::map<std::string, std::set<std::string_view>> names_;
};

} // namespace

void matchFindings(const Project& project, std::vector<Sighting>& earlier, std::vector<Sighting>& later) {
  for (Sighting& then : earlier)
    then.record.identity.path = project.files().canonical(then.record.identity.path);
  Matcher(project, earlier, later).run();
}

} // namespace durable
