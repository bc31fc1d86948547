#include "checks/project/saved_answers.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

std::string_view sqliteSetting(config::Dialect dialect) {
  if (dialect == config::Dialect::Alchemy)
    return "`sqlite: true`";
  return dialect == config::Dialect::CloudflareConfig ? "`storage` set to `sqlite`"
                                                      : "`new_sqlite_classes`, or `storage` set to `sqlite`";
}

/// No binding leads to it, and one leads to a subclass that has SQLite.
bool isSuperseded(const Worker& worker, const Hosting& old) {
  return !old.declared->isBound && old.type &&
         std::ranges::any_of(worker.hostedIn(*old.environment), [&](const Hosting* it) {
           const ClassValue* base = it->type ? it->type->type().base : nullptr;
           return it->declared->isBound && it->declared->backend == config::Backend::Sqlite && base &&
                  base->definition == old.type->type().definition;
         });
}

void checkSqlOnKvClass(const Worker& worker, Context& context) {
  for (const Hosting& hosting : worker.hostings) {
    if (hosting.declared->backend != config::Backend::KeyValue || isSuperseded(worker, hosting))
      continue;
    const bool baseNeedsSql = hosting.framework && hosting.framework->needsSql;
    const bool usesSql = hosting.type && !baseNeedsSql &&
                         savedAnswer<bool>(context.project(), *hosting.type, "uses SQL",
                                           [&] { return static_cast<bool>(hosting.type->firstSqlUse()); });
    const Occurrence use = usesSql ? hosting.type->firstSqlUse() : Occurrence();
    if (!use && !baseNeedsSql)
      continue;
    Story story;
    if (use)
      story.reaching(use).at(use.step(), "this needs SQLite, and throws");
    else if (hosting.type)
      story.at(hosting.type->location(), concat("it inherits from ", ticked(hosting.framework->name)));
    context.report({
        .at = worker.config->at(hosting.declared->createdAt),
        .message = concat(ticked(hosting.declared->name), " is created with key-value storage, but ",
                          use ? "it uses SQL, which throws there"
                              : concat(ticked(hosting.framework->name),
                                       " keeps its state in SQL, so the object fails as it starts")),
        .label = "created without SQLite",
        .help = concat("create it with ", sqliteSetting(worker.config->dialect),
                       "; a class that is already deployed cannot change, and needs a new name"),
        .evidence = story,
        .severity = Severity::Error,
        .environments = {environmentName(*hosting.environment)},
        .className = hosting.declared->name,
    });
  }
}

} // namespace

Rule sqlOnKvClass() {
  return {.name = "sql-on-kv-class",
          .summary = "A class uses SQL but was created with key-value storage.",
          .severity = Severity::Error,
          .checkWorker = checkSqlOnKvClass};
}

} // namespace durable::rules
