#include "checks/fixes/sql.h"

#include "checks/fixes/site.h"
#include "parsers/sql/tokens.h"
#include "parsers/text.h"

namespace durable::fixes {

Fixes addIndex(const storage::Model& model, const storage::Table& table, std::string_view statement) {
  // The last change to the table may be the one that adds the column.
  const storage::Judged* last = nullptr;
  for (const storage::Judged& change : model.statements())
    if (change.changesSchema() && change.table == table.name)
      last = &change;
  const auto isSpecial = [](char c) {
    return c != ' ' && c != '(' && c != ')' && c != ',' && (c == '$' || !isNameCharacter(c));
  };
  if (!last || last->isCaught || last->form == SqlCall::Form::Migration ||
      !sql::mentions(sql::tokenize(last->text), "exists") || std::ranges::any_of(statement, isSpecial) ||
      findGuard(last->way.path, [](const Guard& it) { return it.condition.origins.has(Source::Stored); }))
    return {};
  const Step& step = **std::ranges::find(last->way.path, last->at, &Step::at);
  const std::optional<Site> site = Site::of(step);
  const ir::Node* call =
      site && site->block() && !site->isInLoop() ? expressionOf(site->statement()) : nullptr;
  if (!call || call->span != step.at.span || call->operands.size() != 2 || !isPlainPath((*call)[0]) ||
      !site->startsLine(site->statement().span.begin))
    return {};
  const std::optional<uint32_t> end = site->endOfLineAfter(site->statement().span.end);
  if (!end)
    return {};
  const std::string_view indent = site->indentAt(site->statement().span.begin);
  const std::string_view given = site->text((*call)[1].span);
  const std::string_view quote =
      given.starts_with('\'') || given.starts_with('`') ? given.substr(0, 1) : "\"";
  const std::string code =
      site->compose(indent, call->kind == ir::Kind::TaggedTemplate ? "$0`$1`;" : "$0($2$1$2);",
                    {site->text((*call)[0].span), statement, quote});
  // Building it writes a row for each that the table holds.
  return {{"Create the index", false, {site->insert(*end, concat(site->lineEndAt(*end), indent, code))}}};
}

Fixes takeFirstRow(Location call) {
  constexpr std::string_view method = "one()";
  if (!call.text().ends_with(method))
    return {};
  // It no longer throws when there are several rows either.
  const Location name{call.file, {call.span.end - static_cast<uint32_t>(method.size()), call.span.end}};
  return {{"Take the first row, if there is one", false, {{name, "toArray()[0]"}}}};
}

} // namespace durable::fixes
