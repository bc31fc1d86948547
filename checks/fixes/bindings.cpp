#include "checks/fixes/config_editor.h"
#include "checks/fixes/fixes.h"
#include "parsers/text.h"

namespace durable::fixes {
namespace {

using config::Environment;
using config::Value;

class BindingCopier {
public:
  BindingCopier(const ConfigEditor& editor, const Value& table, std::vector<const Value*> bindings)
      : editor_(editor), table_(table), bindings_(std::move(bindings)) {}

  Edit copy() const {
    const Value& section = table_["durable_objects"];
    const Value& list = section["bindings"];
    if (list && !editor_.text(list.span).starts_with("[["))
      return editor_.append(list, items(",\n"));
    if (editor_.isToml())
      return asTables();
    const std::string entry =
        editor_.entry("bindings", bindings_.size() == 1 ? concat("[", items(""), "]")
                                                        : concat("[\n\t\t", items(",\n\t\t"), "\n\t]"));
    return editor_.append(table_, editor_.entry("durable_objects", concat("{\n\t", entry, "\n}")));
  }

private:
  std::string entries(const Value& binding, std::string_view separator) const {
    return concat(editor_.entry("name", editor_.text(binding["name"].span)), separator,
                  editor_.entry("class_name", editor_.text(binding["class_name"].span)));
  }

  std::string items(std::string_view separator) const {
    std::string text;
    for (const Value* binding : bindings_)
      text += concat(text.empty() ? "" : separator, "{ ", entries(*binding, ", "), " }");
    return text;
  }

  Edit asTables() const {
    const std::string_view all = editor_.file().text();
    uint32_t end = editor_.lineOf(ConfigEditor::endOf(table_)).end;
    // A header would take over the keys that follow it.
    if (!all.substr(editor_.nextCode(end)).starts_with('['))
      end = editor_.lineOf(all.find_last_not_of(" \t\r\n")).end;
    const std::string_view lineEnd = editor_.lineEndAt(end);
    std::string text;
    for (const Value* binding : bindings_)
      text += concat(lineEnd, lineEnd, "[[env.", editor_.text(table_.keySpan), ".durable_objects.bindings]]",
                     lineEnd, entries(*binding, lineEnd));
    return editor_.insert(end, text);
  }

  const ConfigEditor& editor_;
  const Value& table_;
  std::vector<const Value*> bindings_;
};

} // namespace

Fixes repeatBindings(const Worker& worker, const Environment& environment,
                     const std::vector<std::string>& names) {
  if (!ConfigEditor::canEdit(*worker.config))
    return {};
  std::vector<const Value*> bindings;
  for (const Value& binding : worker.config->document.root["durable_objects"]["bindings"].items)
    if (std::ranges::count(names, binding["name"].text) > 0)
      bindings.push_back(&binding);
  // Another Worker has another name in each environment.
  const Value& section = (*environment.table)["durable_objects"];
  if (!environment.table->is(Value::Type::Object) ||
      (section && !section["bindings"].is(Value::Type::Array)) ||
      std::ranges::any_of(bindings, [](const Value* it) { return static_cast<bool>((*it)["script_name"]); }))
    return {};

  const ConfigEditor editor(*worker.config);
  // The environment then gets objects of its own, where it may be meant to share another's.
  const Fix fix{"Repeat the bindings in this environment",
                false,
                {BindingCopier(editor, *environment.table, bindings).copy()}};
  const auto hasAll = [&](const Environment& edited) {
    return edited.bindings.size() == environment.bindings.size() + names.size();
  };
  return editor.achieves(fix, environment, hasAll) ? Fixes{fix} : Fixes();
}

} // namespace durable::fixes
