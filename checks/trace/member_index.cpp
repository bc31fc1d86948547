#include "checks/trace/member_index.h"

namespace durable {
namespace {

/// Lengths tell most names apart without reading them.
bool isShorterOrEarlier(std::string_view a, std::string_view b) {
  return a.size() == b.size() ? a < b : a.size() < b.size();
}

template <typename Item>
std::vector<const Item*> sortedByName(std::span<const Item> items, std::string_view Item::*name) {
  std::vector<const Item*> sorted;
  sorted.reserve(items.size());
  for (const Item& item : items)
    sorted.push_back(&item);
  std::ranges::stable_sort(sorted, isShorterOrEarlier, name);
  return sorted;
}

} // namespace

MemberIndex::MemberIndex(const ir::Class& definition)
    : members_(sortedByName(definition.members, &ir::Member::name)),
      writes_(sortedByName(definition.fieldWrites, &ir::FieldWrite::field)) {}

std::span<const ir::Member* const> MemberIndex::members(std::string_view name) const {
  return {std::ranges::lower_bound(members_, name, isShorterOrEarlier, &ir::Member::name),
          std::ranges::upper_bound(members_, name, isShorterOrEarlier, &ir::Member::name)};
}

std::span<const ir::FieldWrite* const> MemberIndex::writes(std::string_view field) const {
  return {std::ranges::lower_bound(writes_, field, isShorterOrEarlier, &ir::FieldWrite::field),
          std::ranges::upper_bound(writes_, field, isShorterOrEarlier, &ir::FieldWrite::field)};
}

} // namespace durable
