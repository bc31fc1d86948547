#include "parsers/config/wrangler.h"

#include "parsers/text.h"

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

/// Which keys are inherited is from `normalizeAndValidateEnvironment` in Wrangler 4.173. An override
/// replaces the whole value.
Environment environmentOf(const Value& root, const Value& table, const std::string& name) {
  const auto inherited = [&](std::string_view key) {
    return table[key] && !table[key].is(Value::Type::Null) ? &table[key] : &root[key];
  };
  Environment environment{name,
                          &table,
                          table["name"].text,
                          inherited("main"),
                          inherited("compatibility_date"),
                          inherited("compatibility_flags"),
                          inherited("observability")};
  if (!table["name"] && root["name"])
    environment.workerName = concat(root["name"].text, "-", name);

  HostedClasses hosted(environment.classes);
  for (const Value& migration : inherited("migrations")->items)
    hosted.migrate(migration);
  for (const Value& entry : inherited("exports")->items)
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

std::unique_ptr<WranglerConfig> readWranglerConfig(std::shared_ptr<const SourceFile> file) {
  auto config = std::make_unique<WranglerConfig>();
  config->file = std::move(file);
  Document& document = config->document;
  document = config->file->path().ends_with(".toml") ? readToml(*config->file) : readJson(*config->file);
  const Value& root = document.root;
  if (!document.error && !root.is(Value::Type::Object))
    document.error = Problem{root.span, "the top level must be an object"};
  if (!document.error)
    resolveEnvironments(*config);
  return config;
}

void resolveEnvironments(WranglerConfig& config) {
  const Value& root = config.document.root;
  config.environments.push_back(environmentOf(root, root, ""));
  for (const Value& table : root["env"].items)
    if (&root["env"][table.key] == &table)
      config.environments.push_back(environmentOf(root, table, table.key));
}

Location locate(const SourceFiles& files, Span span) {
  size_t i = 0;
  for (; i + 1 < files.size() && span.begin >= extentOf(*files[i]); ++i)
    span = {span.begin - extentOf(*files[i]), span.end - extentOf(*files[i])};
  return {files[i].get(), span};
}

} // namespace durable::config
