#include "checks/project/deploys/migrations.h"

#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>
#include <tuple>

namespace durable {
namespace {

using config::Backend;
using Operation = ClassOperation::Kind;
using Refusal = MigrationFault::Kind;

bool holdsUnknown(const config::Value& value) {
  return value.is(config::Value::Type::Unknown) || std::ranges::any_of(value.items, holdsUnknown);
}

MigrationStep stepOf(const config::WranglerConfig& config, const config::Value& value) {
  const config::Value& tag = value["tag"];
  MigrationStep step{tag.text, config.at(tag ? tag.entrySpan() : value.span), &value};
  const auto addEach = [&](std::string_view key, Operation kind, Backend backend = Backend::Unknown) {
    for (const config::Value& item : value[key].items)
      if (const config::Value& name = item.items.empty() ? item : item["to"]; !name.text.empty())
        step.operations.push_back({kind, name.text, item["from"].text, item["from_script"].text, backend,
                                   config.at(item["from"] ? item["from"].entrySpan() : item.span)});
  };
  addEach("deleted_classes", Operation::Delete);
  addEach("renamed_classes", Operation::Rename);
  addEach("new_classes", Operation::Create, Backend::KeyValue);
  addEach("new_sqlite_classes", Operation::Create, Backend::Sqlite);
  addEach("transferred_classes", Operation::TransferIn);
  return step;
}

ClassOperation operationOfExport(const config::WranglerConfig& config, const config::Value& entry) {
  const std::string& state = entry["state"].text;
  const Location at = config.at(entry.keySpan);
  const Backend backend = entry["storage"].text == "sqlite"      ? Backend::Sqlite
                          : entry["storage"].text == "legacy-kv" ? Backend::KeyValue
                                                                 : Backend::Unknown;
  if (state == "renamed")
    return {Operation::Rename, entry["renamed_to"].text, entry.key, "", backend, at};
  if (state == "expecting-transfer")
    return {Operation::TransferIn, entry.key, entry.key, entry["transfer_from"].text, backend, at};
  if (state == "transferred")
    return {Operation::TransferOut, entry.key, "", entry["transferred_to"].text, backend, at};
  return {state == "deleted" ? Operation::Delete : Operation::Create, entry.key, "", "", backend, at};
}

/// Replays the list from nothing, as `getDurableObjectClassNameToUseSQLiteMap` does in Wrangler 4.173.
class Replay {
public:
  explicit Replay(std::vector<MigrationFault>& faults) : faults_(faults) {}

  void run(const ClassOperation& operation) {
    const std::string& name = operation.name;
    if (operation.kind == Operation::Delete)
      remove(name, operation.at, Refusal::NothingToDelete);
    if (operation.kind == Operation::Rename)
      remove(operation.from, operation.at, Refusal::NothingToRename);
    if (operation.kind == Operation::Create && created_.contains(name))
      faults_.push_back({Refusal::CreatedTwice, name, operation.at, created_[name]});
    if (operation.kind != Operation::Delete)
      (operation.kind == Operation::TransferIn ? transferred_ : created_)[name] = operation.at;
  }

  void declare(const ClassOperation& entry) {
    if (entry.kind == Operation::Create || entry.kind == Operation::TransferIn)
      created_[entry.name] = entry.at;
    else
      removed_[entry.kind == Operation::Rename ? entry.from : entry.name] = entry.at;
  }

  void bind(const std::string& name, Location at, bool isPruned) {
    if (created_.contains(name) || transferred_.contains(name))
      return;
    if (removed_.contains(name))
      faults_.push_back({Refusal::BoundButGone, name, at, removed_[name]});
    else if (!isPruned)
      faults_.push_back({Refusal::BoundButNeverCreated, name, at});
  }

private:
  void remove(const std::string& name, Location at, Refusal ifAbsent) {
    // Wrangler takes no notice of a transfer.
    if (created_.erase(name) == 0)
      faults_.push_back(
          {ifAbsent, name, at, transferred_.contains(name) ? transferred_[name] : removed_[name]});
    transferred_.erase(name);
    removed_[name] = at;
  }

  std::vector<MigrationFault>& faults_;
  std::map<std::string, Location> created_;
  std::map<std::string, Location> transferred_;
  std::map<std::string, Location> removed_;
};

void findFaults(Migrations& all, const config::WranglerConfig& config,
                const config::Environment& environment) {
  if (!all.steps.empty() && !all.exported.empty()) {
    all.faults.push_back({Refusal::BesideExports, "", all.exported.front().at, all.steps.front().at});
    return;
  }
  Replay replay(all.faults);
  for (const MigrationStep& step : all.steps) {
    if (!(*step.value)["tag"].is(config::Value::Type::String))
      all.faults.push_back({Refusal::NoTag, "", step.at});
    for (const ClassOperation& operation : step.operations)
      replay.run(operation);
  }
  if (const std::string tag = all.steps.empty() ? "" : all.steps.back().tag; !tag.empty())
    if (const size_t first = all.positionAfter(tag).value_or(0); first < all.steps.size())
      all.faults.push_back({Refusal::LastTagRepeated, tag, all.steps.back().at, all.steps[first - 1].at});
  for (const ClassOperation& entry : all.exported)
    replay.declare(entry);
  for (const config::HostedClass& hosted : environment.classes)
    if (hosted.isBound && !all.isEmpty())
      replay.bind(hosted.name, config.at(hosted.span), all.isPruned());
}

} // namespace

bool ClassOperation::isSameAs(const ClassOperation& other) const {
  return std::tie(kind, name, from, otherWorker, backend) ==
         std::tie(other.kind, other.name, other.from, other.otherWorker, other.backend);
}

bool MigrationStep::doesSameAs(const MigrationStep& other) const {
  return std::ranges::is_permutation(operations, other.operations, &ClassOperation::isSameAs);
}

void applyTo(ClassSet& classes, const ClassOperation& operation) {
  if (operation.kind == Operation::Delete || operation.kind == Operation::TransferOut) {
    classes.erase(operation.name);
    return;
  }
  const auto renamed = classes.extract(operation.kind == Operation::Rename ? operation.from : "");
  classes[operation.name] = renamed ? renamed.mapped() : operation.backend;
}

ClassSet classesAfter(std::span<const MigrationStep> steps) {
  ClassSet classes;
  for (const MigrationStep& step : steps)
    for (const ClassOperation& operation : step.operations)
      applyTo(classes, operation);
  return classes;
}

Migrations::Migrations(const config::WranglerConfig& config, const config::Environment& environment)
    : areKnown(config.dialect != config::Dialect::Alchemy && !holdsUnknown(*environment.migrations) &&
               !holdsUnknown(*environment.exports)) {
  if (!areKnown)
    return;
  if (environment.migrations->is(config::Value::Type::Array))
    for (const config::Value& step : environment.migrations->items)
      steps.push_back(stepOf(config, step));
  for (const config::Value& entry : environment.exports->items)
    if (entry["type"].text == "durable-object")
      exported.push_back(operationOfExport(config, entry));
  std::ranges::stable_sort(exported, {}, &ClassOperation::kind);
  findFaults(*this, config, environment);
}

bool Migrations::hasGaps() const {
  const auto removesUnknownClass = [](const MigrationFault& it) {
    return it.kind == Refusal::NothingToDelete && !it.other;
  };
  return isPruned() || std::ranges::any_of(faults, removesUnknownClass) ||
         std::ranges::any_of(steps, [](const MigrationStep& it) { return it.operations.empty(); });
}

bool Migrations::isPruned() const {
  unsigned long long number = 0;
  return !steps.empty() &&
         !llvm::StringRef(steps.front().tag)
              .drop_until(llvm::isDigit)
              .take_while(llvm::isDigit)
              .getAsInteger(10, number) &&
         number > 1;
}

std::optional<size_t> Migrations::positionAfter(std::string_view tag) const {
  const auto found = std::ranges::find(steps, tag, &MigrationStep::tag);
  return found == steps.end() ? std::nullopt : std::optional<size_t>(found - steps.begin() + 1);
}

} // namespace durable
