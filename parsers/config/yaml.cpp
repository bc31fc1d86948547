#include "parsers/config/yaml.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

namespace durable::config {
namespace {

class YamlReader {
public:
  Value read(llvm::yaml::Node* node, int depth) {
    constexpr int deepest = 32;
    Value value;
    // LLVM skips a node by recursion, so nothing may be read after one that is too deep.
    isStopped_ |= !node || depth > deepest;
    if (isStopped_)
      return value;
    if (auto* mapping = llvm::dyn_cast<llvm::yaml::MappingNode>(node)) {
      value.type = Value::Type::Object;
      for (llvm::yaml::KeyValueNode& entry : *mapping) {
        std::string key = read(entry.getKey(), depth + 1).text;
        if (!isStopped_)
          value.items.emplace_back(read(entry.getValue(), depth + 1)).key = std::move(key);
        if (isStopped_)
          break;
      }
    } else if (auto* sequence = llvm::dyn_cast<llvm::yaml::SequenceNode>(node)) {
      value.type = Value::Type::Array;
      for (llvm::yaml::Node& item : *sequence) {
        value.items.push_back(read(&item, depth + 1));
        if (isStopped_)
          break;
      }
    } else if (const auto* scalar = llvm::dyn_cast<llvm::yaml::ScalarNode>(node)) {
      llvm::SmallString<64> storage;
      value.type = Value::Type::String;
      value.text = scalar->getValue(storage).str();
      if (!scalar->getAnchor().empty() && value.text.size() <= longestAliased)
        anchors_[scalar->getAnchor()] = value;
    } else if (const auto* alias = llvm::dyn_cast<llvm::yaml::AliasNode>(node)) {
      value = anchors_.lookup(alias->getName());
    }
    return value;
  }

private:
  static constexpr size_t longestAliased = 256;
  llvm::StringMap<Value> anchors_;
  bool isStopped_ = false;
};

} // namespace

Value readYaml(std::string_view text) {
  llvm::SourceMgr sources;
  sources.setDiagHandler([](const llvm::SMDiagnostic& /*mistake*/, void* /*context*/) {});
  // The scanner may look at the byte after the end.
  const std::string terminated(text);
  llvm::yaml::Stream stream(terminated, sources);
  return YamlReader().read(stream.begin()->getRoot(), 0);
}

} // namespace durable::config
