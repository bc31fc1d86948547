#include "tools/audit/stored_data.h"

#include "checks/storage/held_lists.h"
#include "checks/storage/scans.h"

namespace durable::audit {

StorageAudit storageOf(const DurableClass& type) {
  const storage::Model& model = storage::Model::of(type);
  const std::vector<storage::Collection>& collections = storage::collectionsOf(type);
  StorageAudit audit;
  for (const storage::Collection& it : collections) {
    std::string name = it.name;
    std::ranges::replace(name, wildcard, '*');
    audit.data.push_back({name, it.isTable ? "table" : "keys", it.growth, it.addedAt, it.removedAt});
  }
  const auto addScan = [&](const storage::Collection* collection, Location at) {
    if (std::vector<Location>& scans = audit.data[collection - collections.data()].scans;
        std::ranges::count(scans, at) == 0)
      scans.push_back(at);
  };
  for (const storage::Judged& statement : model.statements()) {
    audit.statements.emplace_back(statement.at, statement.isPrepared());
    for (const storage::Scan& scan : storage::scansOf(model, statement))
      addScan(storage::collectionOf(type, *scan.table), statement.at);
  }
  for (const Step* read : type.steps(Effect::Read))
    for (const storage::Collection* keys : storage::collectionsListedBy(type, *read))
      addScan(keys, read->at);
  for (const storage::HeldList& list : storage::heldListsOf(type))
    if (list.save && !list.isManaged)
      audit.data.push_back({list.name(), "value", storage::Collection::Growth::Grows, list.additions[0]->at});
  return audit;
}

std::string_view keyOf(storage::Collection::Growth growth) {
  constexpr std::array keys{"bounded", "unknown", "trimmed", "kept-long", "grows"};
  return keys[static_cast<size_t>(growth)];
}

std::string_view wordingOf(storage::Collection::Growth growth) {
  constexpr std::array wordings{"is not seen to get new keys", "may be trimmed by SQL that is not known",
                                "is trimmed", "keeps its rows for a day or more", "grows"};
  return wordings[static_cast<size_t>(growth)];
}

} // namespace durable::audit
