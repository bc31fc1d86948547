#include "parsers/config/wrangler.h"

#include "parsers/limits.h"
#include "parsers/text.h"

#include <unordered_set>

namespace durable::config {
namespace {

class HostedClasses {
public:
  explicit HostedClasses(std::vector<HostedClass>& classes) : classes_(classes) {}

  HostedClass& add(const std::string& name, Span span) {
    const auto found = std::ranges::find(classes_, name, &HostedClass::name);
    return found != classes_.end() ? *found : classes_.emplace_back(HostedClass{name, span});
  }

  void create(const std::string& name, Span span, Backend backend) {
    if (name.empty())
      return;
    HostedClass& hosted = add(name, span);
    hosted.backend = backend;
    hosted.createdAt = span;
  }

  void migrate(const Value& migration) {
    for (const Value& name : migration["new_classes"].items)
      create(name.text, name.span, Backend::KeyValue);
    for (const Value& name : migration["new_sqlite_classes"].items)
      create(name.text, name.span, Backend::Sqlite);
    for (const Value& transfer : migration["transferred_classes"].items)
      create(transfer["to"].text, transfer["to"].span, Backend::Unknown);
    for (const Value& rename : migration["renamed_classes"].items) {
      HostedClass& renamed = add(rename["from"].text, rename.span);
      renamed.name = rename["to"].text;
      renamed.span = rename["to"].span;
    }
    for (const Value& name : migration["deleted_classes"].items)
      std::erase_if(classes_, [&](const HostedClass& hosted) { return hosted.name == name.text; });
  }

  void declare(const Value& entry) {
    if (entry["type"].text != "durable-object" ||
        !isOneOf(entry["state"].text, {"", "created", "expecting-transfer"}))
      return;
    const std::string& storage = entry["storage"].text;
    const Backend other = storage == "legacy-kv" ? Backend::KeyValue : Backend::Unknown;
    create(entry.key, entry.keySpan, storage == "sqlite" ? Backend::Sqlite : other);
  }

private:
  std::vector<HostedClass>& classes_;
};

const Value* inForce(const Value& root, const Value& table, std::string_view key) {
  return table[key] && !table[key].is(Value::Type::Null) ? &table[key] : &root[key];
}

/// The bindings, classes and flags that judging the environment goes through.
size_t entriesOf(const Value& root, const Value& table) {
  size_t count = inForce(root, table, "compatibility_flags")->items.size() +
                 inForce(root, table, "exports")->items.size() +
                 std::max(root["durable_objects"]["bindings"].items.size(),
                          table["durable_objects"]["bindings"].items.size());
  for (const Value& migration : inForce(root, table, "migrations")->items) {
    size_t classes = 0;
    for (const Value& list : migration.items)
      classes += list.items.size();
    count += std::max<size_t>(classes, 1);
  }
  return count;
}

/// Which keys are inherited is from `normalizeAndValidateEnvironment` in Wrangler 4.173. An override
/// replaces the whole value.
Environment environmentOf(const Value& root, const Value& table, const std::string& name) {
  const auto inherited = [&](std::string_view key) { return inForce(root, table, key); };
  Environment environment{name,
                          &table,
                          table["name"].text,
                          inherited("main"),
                          inherited("compatibility_date"),
                          inherited("compatibility_flags"),
                          inherited("observability"),
                          inherited("migrations"),
                          inherited("exports")};
  if (!table["name"] && root["name"])
    environment.workerName = concat(root["name"].text, "-", name);

  HostedClasses hosted(environment.classes);
  for (const Value& migration : environment.migrations->items)
    hosted.migrate(migration);
  for (const Value& entry : environment.exports->items)
    hosted.declare(entry);
  for (const Value& entry : table["durable_objects"]["bindings"].items) {
    const Value& className = entry["class_name"];
    ObjectBinding binding{entry["name"].text, className.text, entry["script_name"].text,
                          className.entrySpan()};
    if (binding.scriptName == environment.workerName)
      binding.scriptName.clear();
    if (entry["script_name"].is(Value::Type::Unknown))
      binding.scriptName = "(unknown)";
    if (binding.scriptName.empty() && !binding.className.empty()) {
      HostedClass& bound = hosted.add(binding.className, binding.span);
      if (!bound.isBound)
        bound.span = binding.span;
      bound.isBound = true;
    }
    environment.bindings.push_back(std::move(binding));
  }
  return environment;
}

} // namespace

const Value* Environment::flag(std::string_view wanted) const {
  const auto found = std::ranges::find(flags->items, wanted, &Value::text);
  return found == flags->items.end() ? nullptr : &*found;
}

const Value& Environment::logsSetting() const {
  const Value& own = (*observability)["logs"]["enabled"];
  return own ? own : (*observability)["enabled"];
}

bool isWranglerConfigName(std::string_view fileName) {
  return fileName.starts_with("wrangler") &&
         (fileName.ends_with(".toml") || fileName.ends_with(".json") || fileName.ends_with(".jsonc"));
}

std::unique_ptr<WranglerConfig> readWranglerConfig(std::shared_ptr<const SourceFile> file,
                                                   const JsonParser& parseJson) {
  auto config = std::make_unique<WranglerConfig>();
  config->file = std::move(file);
  Document& document = config->document;
  document = config->file->path().ends_with(".toml") ? readToml(*config->file) : parseJson(*config->file);
  const Value& root = document.root;
  if (!document.error && !root.is(Value::Type::Object))
    document.error = Problem{root.span, "the top level must be an object"};
  if (!document.error)
    resolveEnvironments(*config);
  return config;
}

void resolveEnvironments(WranglerConfig& config) {
  const Value& root = config.document.root;
  const Value& named = root["env"];
  // Of duplicate keys the last wins, and an unknown spread may replace all before it.
  std::vector<const Value*> tables;
  std::unordered_set<std::string_view> seen;
  if (named.is(Value::Type::Object))
    for (auto table = named.items.rbegin(); table != named.items.rend(); ++table) {
      if (seen.insert(table->key).second)
        tables.push_back(&*table);
      if (table->key.empty() && table->is(Value::Type::Unknown))
        break;
    }
  tables.push_back(&root);
  std::ranges::reverse(tables);

  size_t total = 0;
  for (const Value* table : tables) {
    const size_t entries = entriesOf(root, *table);
    total += entries;
    if (entries > limits::entriesInEnvironment || total > limits::entriesInConfig) {
      const bool isAlone = entries > limits::entriesInEnvironment;
      config.document.error =
          Problem{table->keySpan,
                  concat(isAlone ? "an environment has" : "its environments together have",
                         " more than the limit of ",
                         std::to_string(isAlone ? limits::entriesInEnvironment : limits::entriesInConfig),
                         " bindings, classes and flags")};
      return;
    }
  }
  for (const Value* table : tables)
    config.environments.push_back(environmentOf(root, *table, table == &root ? "" : table->key));
}

Location locate(const SourceFiles& files, Span span) {
  size_t i = 0;
  for (; i + 1 < files.size() && span.begin >= extentOf(*files[i]); ++i)
    span = {span.begin - extentOf(*files[i]), span.end - extentOf(*files[i])};
  return {files[i].get(), span};
}

} // namespace durable::config
