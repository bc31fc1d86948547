#pragma once

#include "parsers/script/ir.h"

namespace durable {

/// The members and field writes of one `class`, by name. Those of one name are in the order written.
class MemberIndex {
public:
  explicit MemberIndex(const ir::Class& definition);

  std::span<const ir::Member* const> members(std::string_view name) const;
  std::span<const ir::FieldWrite* const> writes(std::string_view field) const;

private:
  std::vector<const ir::Member*> members_;
  std::vector<const ir::FieldWrite*> writes_;
};

} // namespace durable
