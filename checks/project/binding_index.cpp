#include "checks/project/binding_index.h"

namespace durable {

std::set<BindingIndex::Address> BindingIndex::addressesOf(const Hosting& hosting) {
  return {addressOf(*hosting.worker, "", hosting.declared->name),
          addressOf(*hosting.worker, hosting.environment->workerName, hosting.declared->name)};
}

BindingIndex::BindingIndex(const std::deque<Worker>& workers) {
  for (const Worker& worker : workers) {
    for (const Hosting& hosting : worker.hostings)
      for (const Address& address : addressesOf(hosting))
        entries_[address].hostings.push_back(&hosting);
    for (const config::Environment* environment : worker.environments)
      for (const config::ObjectBinding& binding : environment->bindings) {
        Entry& entry = entries_[addressOf(worker, binding.scriptName, binding.className)];
        entry.bindings.insert(binding.name);
        entry.folders.insert(worker.folder());
      }
  }
}

const BindingIndex::Entry& BindingIndex::at(const Address& address) const {
  static const Entry none;
  const auto found = entries_.find(address);
  return found == entries_.end() ? none : found->second;
}

} // namespace durable
