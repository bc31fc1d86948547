#include "tools/lib/init/yaml_outline.h"

#include "parsers/text.h"

#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

namespace durable::init {
namespace {

constexpr size_t indentationStep = 2;

size_t indentationOf(std::string_view line) {
  return line.find_first_not_of(' ');
}

/// The column after the colon, if the line starts the key.
std::optional<size_t> valueColumn(std::string_view line, size_t indentation, std::string_view key) {
  if (indentationOf(line) == indentation)
    for (const char* quote : {"", "\"", "'"})
      if (const std::string start = concat(quote, key, quote, ":");
          line.substr(indentation).starts_with(start))
        return indentation + start.size();
  return std::nullopt;
}

size_t lineOfKey(const Lines& lines, const Block& parent, std::string_view key) {
  const auto startsKey = [&](std::string_view line) {
    return valueColumn(line, parent.indentation, key).has_value();
  };
  return std::min(parent.end, lines.findCode(startsKey, parent.begin));
}

/// The lines from `begin` on that belong to the block. `indentation` serves if there are none.
Block blockFrom(const Lines& lines, size_t begin, size_t indentation,
                const std::function<bool(std::string_view)>& belongs) {
  Block block{begin, lines.findCode(std::not_fn(belongs), begin), indentation};
  while (block.end > begin && lines.isFiller(block.end - 1))
    --block.end;
  if (block.end > begin)
    block.indentation = indentationOf(lines[lines.findCode(belongs, begin)]);
  return block;
}

bool isInBrackets(const Lines& lines, const Block& block) {
  const size_t first = lines.findCode([](std::string_view) { return true; }, block.begin);
  return first < block.end && trim(lines[first]).find_first_of("[{") == 0;
}

} // namespace

Block documentOf(const Lines& lines) {
  const auto isContent = [](std::string_view line) {
    return !line.starts_with("---") && !line.starts_with("...") && !line.starts_with('%');
  };
  return blockFrom(lines, lines.findCode(isContent), 0, isContent);
}

bool hasKey(const Lines& lines, const Block& parent, std::string_view key) {
  return lineOfKey(lines, parent, key) < parent.end;
}

std::optional<Block> openKey(Lines& lines, const Block& parent, std::string_view key) {
  if (isInBrackets(lines, parent))
    return std::nullopt;
  const size_t at = lineOfKey(lines, parent, key);
  if (at == parent.end)
    lines.insert(at, {concat(key, ":")}, parent.indentation);
  const size_t column = *valueColumn(lines[at], parent.indentation, key);
  const std::string_view rest = lines[at].substr(column);
  const std::string_view value = trim(rest.substr(0, rest.find('#')));
  if (isOneOf(value, {"[]", "{}"}))
    lines.erase(at, column, rest.find(value) + value.size());
  else if (!value.empty())
    return std::nullopt;
  const Block block =
      blockFrom(lines, at + 1, parent.indentation + indentationStep, [&](std::string_view line) {
        // The items of a list may stand right below their key.
        return indentationOf(line) > parent.indentation ||
               (indentationOf(line) == parent.indentation &&
                (trim(line) == "-" || trim(line).starts_with("- ")));
      });
  return isInBrackets(lines, block) ? std::nullopt : std::optional(block);
}

bool isValidYaml(std::string_view text) {
  llvm::SourceMgr sources;
  sources.setDiagHandler([](const llvm::SMDiagnostic&, void*) {});
  return llvm::yaml::Stream(text, sources).validate();
}

std::string yamlString(std::string_view text) {
  const bool isPlain = std::ranges::all_of(text, [](char c) {
    return isNameCharacter(c) || std::string_view(" -./=").find(c) != std::string::npos;
  });
  return isPlain ? std::string(text) : concat("\"", llvm::yaml::escape(text, false), "\"");
}

} // namespace durable::init
