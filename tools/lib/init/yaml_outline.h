#pragma once

#include "tools/lib/init/lines.h"

#include <optional>

/// Finds the places in a YAML file where lines can be added. A YAML library would write the whole file anew,
/// without its comments.
namespace durable::init {

/// The lines that are a key's value, or the whole document.
struct Block {
  size_t begin;
  /// Just past its last line of code.
  size_t end;
  /// Of its members or items.
  size_t indentation;
};

Block documentOf(const Lines& lines);
bool hasKey(const Lines& lines, const Block& parent, std::string_view key);
/// The value of a key, which is added if it is missing. Nothing if the value is not written as a block.
std::optional<Block> openKey(Lines& lines, const Block& parent, std::string_view key);

bool isValidYaml(std::string_view text);
/// The text as a YAML string, in quotes only if it needs them.
std::string yamlString(std::string_view text);

} // namespace durable::init
