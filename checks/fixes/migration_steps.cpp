#include "checks/fixes/migration_steps.h"

#include "checks/fixes/config_editor.h"
#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>
#include <utility>

namespace durable::fixes {
namespace {

using Operations = std::vector<ClassOperation>;

std::string_view keyOf(const ClassOperation& operation) {
  switch (operation.kind) {
  case ClassOperation::Kind::Delete: return "deleted_classes";
  case ClassOperation::Kind::Rename: return "renamed_classes";
  case ClassOperation::Kind::Create:
    return operation.backend == config::Backend::KeyValue ? "new_classes" : "new_sqlite_classes";
  default: return "transferred_classes";
  }
}

/// Rewrites and adds the steps of one environment's list.
class StepWriter {
public:
  explicit StepWriter(const Script& script)
      : script_(script), editor_(*script.worker->config), steps_(script.migrations.steps) {}

  bool canEdit() const { return ConfigEditor::canEdit(*script_.worker->config) && !steps_.empty(); }

  void rewrite(const MigrationStep& step, const std::string& tag, const Operations& operations) {
    if (step.value->items.empty())
      return;
    const Span entries{step.value->items.front().keySpan.begin,
                       ConfigEditor::endOf(step.value->items.back())};
    // A comment in there would be lost.
    isLossless_ &= std::ranges::none_of(script_.worker->config->document.comments,
                                        [&](Span comment) { return entries.contains(comment); });
    const std::string newLine = concat(editor_.lineEndAt(entries.begin), editor_.indentAt(entries.begin));
    const std::string separator = hasHeaders()                        ? newLine
                                  : editor_.startsLine(entries.begin) ? "," + newLine
                                                                      : ", ";
    edits_.push_back(editor_.replace(entries, entriesOf(tag, operations, separator)));
  }

  void append(const Operations& operations) {
    const config::Value& last = *steps_.back().value;
    if (!hasHeaders()) {
      const bool isTall =
          !last.items.empty() && editor_.startsLine(last.items.front().keySpan.begin) && !editor_.isToml();
      edits_.push_back(editor_.append(*script_.environment->migrations,
                                      isTall
                                          ? concat("{\n\t", entriesOf(nextTag(), operations, ",\n\t"), "\n}")
                                          : concat("{ ", entriesOf(nextTag(), operations, ", "), " }")));
      return;
    }
    const uint32_t end = editor_.lineOf(ConfigEditor::endOf(last)).end;
    const std::string newLine = concat(editor_.lineEndAt(end), editor_.indentAt(last.span.begin));
    edits_.push_back(editor_.insert(end, concat(editor_.lineEndAt(end), newLine, editor_.text(last.span),
                                                newLine, entriesOf(nextTag(), operations, newLine))));
  }

  /// None unless the list then leaves the classes that are bound, and nothing that Wrangler refuses.
  Fixes finish(std::string title) && {
    std::ranges::sort(edits_, std::less(), &Edit::at);
    // An insertion that touches the text before it is one edit with that.
    if (const size_t count = edits_.size();
        count > 1 && edits_[count - 2].at.span.end == edits_.back().at.span.begin) {
      edits_[count - 2].text += edits_.back().text;
      edits_[count - 2].at.span.end = edits_.back().at.span.end;
      edits_.pop_back();
    }
    const Fix fix{std::move(title), false, std::move(edits_)};
    const auto isValid = [&](const config::Environment& edited) {
      return Migrations(*script_.worker->config, edited).faults.empty();
    };
    return isLossless_ && editor_.achieves(fix, *script_.environment, isValid) ? Fixes{fix} : Fixes();
  }

private:
  bool hasHeaders() const { return editor_.text(steps_.back().value->span).starts_with("[["); }

  std::string nextTag() const {
    const llvm::StringRef last = steps_.back().tag;
    const llvm::StringRef stem = last.take_until(llvm::isDigit);
    const llvm::StringRef digits = last.substr(stem.size()).take_while(llvm::isDigit);
    uint32_t number = 0;
    if (digits.getAsInteger(10, number))
      number = steps_.size();
    std::string tag;
    while (tag.empty() || script_.migrations.positionAfter(tag)) {
      const std::string next = std::to_string(++number);
      tag = concat(digits.empty() ? "v" : stem.str(),
                   std::string(std::max(digits.size(), next.size()) - next.size(), '0'), next);
    }
    return tag;
  }

  std::string quoted(std::string_view text) const {
    return editor_.quotedLike((*steps_.back().value)["tag"], text);
  }

  std::string itemOf(const ClassOperation& operation) const {
    if (operation.from.empty())
      return quoted(operation.name);
    return concat("{ ", editor_.entry("from", quoted(operation.from)), ", ",
                  operation.otherWorker.empty()
                      ? ""
                      : editor_.entry("from_script", quoted(operation.otherWorker)) + ", ",
                  editor_.entry("to", quoted(operation.name)), " }");
  }

  std::string entriesOf(const std::string& tag, const Operations& operations,
                        std::string_view separator) const {
    std::map<std::string_view, std::vector<std::string>> lists;
    for (const ClassOperation& operation : operations)
      lists[keyOf(operation)].push_back(itemOf(operation));
    std::string text = editor_.entry("tag", quoted(tag));
    for (const auto& [key, items] : lists)
      text += concat(separator, editor_.entry(key, concat("[", llvm::join(items, ", "), "]")));
    return text;
  }

  const Script& script_;
  ConfigEditor editor_;
  const std::vector<MigrationStep>& steps_;
  std::vector<Edit> edits_;
  bool isLossless_ = true;
};

} // namespace

Fixes renameClass(const ScriptDeploy& script, const ClassFate& lost, const ClassFate& successor) {
  StepWriter writer(*script.after);
  if (!writer.canEdit() || script.hasLostTag())
    return {};
  const ClassOperation rename{ClassOperation::Kind::Rename, successor.name, lost.oldName};
  bool isPlaced = false;
  for (const MigrationStep& step : script.sent) {
    Operations kept;
    for (const ClassOperation& operation : step.operations)
      if (&operation != lost.operation && &operation != successor.operation)
        kept.push_back(operation);
    if (kept.size() == step.operations.size())
      continue;
    if (!std::exchange(isPlaced, true))
      kept.push_back(rename);
    writer.rewrite(step, step.tag, kept);
  }
  if (!isPlaced)
    writer.append({rename});
  return std::move(writer).finish(
      concat("Rename ", ticked(lost.oldName), " to ", ticked(successor.name), " with `renamed_classes`"));
}

Fixes moveToNewStep(const ScriptDeploy& script, const std::vector<ClassOperation>& operations) {
  StepWriter writer(*script.after);
  if (!writer.canEdit())
    return {};
  for (const MigrationStep& step : script.skipped) {
    const auto applied = std::ranges::find(script.applied, step.tag, &MigrationStep::tag);
    if (applied == script.applied.end())
      return {};
    if (!step.doesSameAs(*applied))
      writer.rewrite(step, step.tag, applied->operations);
  }
  writer.append(operations);
  return std::move(writer).finish("Restore the applied migration, and add a new one");
}

Fixes restoreTag(const ScriptDeploy& script) {
  const size_t count = script.applied.size();
  if (!ConfigEditor::canEdit(*script.after->worker->config) || count == 0 || count > script.sent.size() ||
      script.applied.back().tag != script.appliedTag ||
      !std::ranges::equal(script.applied, script.sent.first(count), &MigrationStep::doesSameAs))
    return {};
  const ConfigEditor editor(*script.after->worker->config);
  const config::Value& tag = (*script.sent[count - 1].value)["tag"];
  const Fix fix{concat("Restore the tag ", ticked(script.appliedTag)),
                false,
                {editor.replace(tag.span, editor.quotedLike(tag, script.appliedTag))}};
  const auto hasIt = [&](const config::Environment& edited) {
    return Migrations(*script.after->worker->config, edited).positionAfter(script.appliedTag) == count;
  };
  return tag && editor.achieves(fix, *script.after->environment, hasIt) ? Fixes{fix} : Fixes();
}

} // namespace durable::fixes
