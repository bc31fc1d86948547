#include "checks/fixes/progress_marks.h"

#include "checks/fixes/site.h"
#include "parsers/text.h"

namespace durable::fixes {
namespace {

using ir::Kind;
using ir::Node;

/// Whether the job makes the write between pieces of its work. `path[0]` is the call of the job.
bool isOnTheWay(const Path& path) {
  const Path inside(path.begin() + 1, path.end());
  const bool isRepeated = std::ranges::any_of(inside, [](const Step* step) { return step->loop != nullptr; });
  const auto waitsIn = [](const std::vector<const Step*>& steps) {
    return !findFirst(steps, {waits}).empty();
  };
  return isRepeated || (waitsIn(stepsBefore(inside)) && waitsIn(stepsAfter(inside)));
}

/// Whether it gives the same text when it is written a second time.
bool isRepeatableKey(const Node& key) {
  if (key.kind == Kind::Template || (key.kind == Kind::Binary && key.text == "+"))
    return std::ranges::all_of(key.operands, [](const Node* part) { return isRepeatableKey(*part); });
  return key.kind == Kind::String || isPlainPath(key);
}

/// After `put(key, …)` or `delete(key)`, stores `key` under `spareKey`.
std::optional<Edit> noteKey(const Step& write, std::string_view spareKey) {
  const std::optional<Site> site = Site::of(write);
  const Node* call = site ? expressionOf(site->statement()) : nullptr;
  if (!call || call->span != write.at.span || !(isCallOf(*call, "put") || isCallOf(*call, "delete")) ||
      (*call)[0].kind != Kind::Member || !isPlainPath((*call)[0][0]) || !call->optional(1) ||
      !isRepeatableKey((*call)[1]) || (isCallOf(*call, "put") && !call->optional(2)))
    return std::nullopt;
  const Span statement = site->statement().span;
  // With the same `await`, if there is one.
  const std::string note = concat(site->text({statement.begin, (*call)[0][0].span.end}), ".put(\"", spareKey,
                                  "\", ", site->text((*call)[1].span), ")");
  const std::string_view indent = site->indentAt(statement.begin);
  const std::optional<uint32_t> lineEnd = site->endOfLineAfter(statement.end);
  if (!lineEnd)
    return std::nullopt;
  if (site->block())
    return site->insert(*lineEnd, site->compose(indent, "\n$0;", {note}));
  const Node* loop = site->enclosing(Kind::ForEach);
  if (!loop || &(*loop)[2] != &site->statement() || site->startsLine(statement.begin))
    return std::nullopt;
  const Span line{statement.begin, *lineEnd};
  return site->replace(line, site->compose(indent, "{\n\t$0\n\t$1;\n}", {site->deepened(line), note}));
}

} // namespace

std::optional<ProgressMarks> progressMarksOf(const Detachment& job, std::string_view statusKey,
                                             const std::string& spareKey) {
  const auto isNormal = [](const Step& step) { return step.startsNow() && !step.isInCatch(); };
  ProgressMarks marks;
  bool saves = false;
  for (const Path& path : findAll(job.steps, {{Effect::Write, Effect::Delete}, anyStep, isNormal})) {
    const Step& write = *path.back();
    const std::string_view key = write.place ? write.place->key : "";
    // The time moves on whether or not the job does.
    if (!isOnTheWay(path) || write.value.has(Atom::Kind::Time) || (!key.empty() && key == statusKey))
      continue;
    saves = true;
    // The synchronous `kv` interface is built on SQL, but shares its keys with `get`.
    if (write.has(Trait::UsesSql) && !containsName(write.at.text(), "kv"))
      continue;
    if (!isPlainKey(key) && !marks.edit)
      marks.edit = noteKey(write, spareKey);
    else if (isPlainKey(key) && std::ranges::count(marks.keys, key) == 0)
      marks.keys.emplace_back(key);
  }
  if (marks.edit)
    marks.keys.push_back(spareKey);
  return saves && marks.keys.empty() ? std::nullopt : std::optional(marks);
}

bool isPlainKey(std::string_view key) {
  return !key.empty() && std::ranges::all_of(key, [](char c) {
    return isNameCharacter(c) || std::string_view(":./-").find(c) != std::string_view::npos;
  });
}

} // namespace durable::fixes
