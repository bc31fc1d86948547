#include "parsers/recovery/parse.h"

#include "parsers/limits.h"
#include "parsers/recovery/memory.h"
#include "parsers/text.h"

#include <array>
#include <llvm/ADT/StringSwitch.h>
#include <tree_sitter/api.h>

extern "C" {
const TSLanguage* tree_sitter_javascript();
const TSLanguage* tree_sitter_typescript();
const TSLanguage* tree_sitter_tsx();
const TSLanguage* tree_sitter_json();
}

namespace durable::syntax {
namespace {

Type typeNamed(std::string_view name) {
  if (isOneOf(name, {"type_annotation", "type_arguments", "type_parameters", "type_alias_declaration",
                     "interface_declaration", "ambient_declaration", "function_signature", "method_signature",
                     "index_signature", "implements_clause", "asserts_annotation",
                     "type_predicate_annotation", "hash_bang_line", "jsx_text"}))
    return Type::erased;
#define DURABLE_CASE(known) .Case(#known, Type::known)
  return llvm::StringSwitch<Type>(name) DURABLE_SYNTAX_TYPES(DURABLE_CASE)
      .Case("class", Type::class_)
      .Case("this", Type::this_)
      .Case("true", Type::true_)
      .Case("false", Type::false_)
      .Default(Type::other);
#undef DURABLE_CASE
}

Field fieldNamed(std::string_view name) {
#define DURABLE_CASE(known) .Case(#known, Field::known)
  return llvm::StringSwitch<Field>(name) DURABLE_SYNTAX_FIELDS(DURABLE_CASE)
      .Case("operator", Field::operator_)
      .Default(Field::none);
#undef DURABLE_CASE
}

/// One grammar's numbering of nodes and fields, mapped to ours.
struct Vocabulary {
  const TSLanguage* language;
  std::vector<Type> types;
  std::vector<Field> fields{Field::none};

  explicit Vocabulary(const TSLanguage* grammar) : language(grammar) {
    for (uint32_t symbol = 0; symbol < ts_language_symbol_count(language); ++symbol)
      types.push_back(ts_language_symbol_type(language, symbol) == TSSymbolTypeRegular
                          ? typeNamed(ts_language_symbol_name(language, symbol))
                          : Type::token);
    for (uint32_t field = 1; field <= ts_language_field_count(language); ++field)
      fields.push_back(fieldNamed(ts_language_field_name_for_id(language, field)));
  }

  Type typeOf(TSNode node) const {
    const TSSymbol symbol = ts_node_symbol(node);
    return symbol < types.size() ? types[symbol] : Type::error;
  }
};

const Vocabulary& vocabularyOf(Grammar grammar) {
  static const std::array<Vocabulary, 4> all{Vocabulary(tree_sitter_javascript()),
                                             Vocabulary(tree_sitter_typescript()),
                                             Vocabulary(tree_sitter_tsx()), Vocabulary(tree_sitter_json())};
  return all[static_cast<size_t>(grammar)];
}

Tree copyTree(TSNode root, const Vocabulary& vocabulary, size_t maxDepth) {
  Tree tree;
  tree.hasErrors = ts_node_has_error(root);
  tree.nodes.reserve(ts_node_descendant_count(root));
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  std::vector<size_t> ancestors;
  while (true) {
    const TSNode current = ts_tree_cursor_current_node(&cursor);
    Node node{{ts_node_start_byte(current), ts_node_end_byte(current)}};
    node.type = vocabulary.typeOf(current);
    if (node.type == Type::comment) {
      tree.comments.push_back(node.span);
    } else {
      node.field = vocabulary.fields[ts_tree_cursor_current_field_id(&cursor)];
      node.missing = tree.hasErrors && ts_node_is_missing(current);
      tree.nodes.push_back(node);
      // A type is skipped unless an error in it may have swallowed code.
      const bool opaque =
          node.type == Type::token ||
          ((node.type == Type::erased || node.type == Type::string) && !ts_node_has_error(current));
      if (!opaque && ts_tree_cursor_goto_first_child(&cursor)) {
        ancestors.push_back(tree.nodes.size() - 1);
        if (ancestors.size() > maxDepth)
          return {.isTooDeep = true};
        continue;
      }
    }
    while (!ts_tree_cursor_goto_next_sibling(&cursor)) {
      if (!ts_tree_cursor_goto_parent(&cursor))
        return tree;
      tree.nodes[ancestors.back()].extent = static_cast<uint32_t>(tree.nodes.size() - ancestors.back());
      ancestors.pop_back();
    }
  }
}

} // namespace

Tree parseWithRecovery(std::string_view text, Grammar grammar, size_t maxDepth) {
  const Vocabulary& vocabulary = vocabularyOf(grammar);
  const ParseMemory memory;
  TSParser* parser = ts_parser_new();
  ts_parser_set_language(parser, vocabulary.language);
  const auto read = [](void* payload, uint32_t offset, TSPoint, uint32_t* length) {
    const std::string_view whole = *static_cast<std::string_view*>(payload);
    const std::string_view rest = whole.substr(std::min<size_t>(offset, whole.size()));
    *length = rest.size();
    return rest.data();
  };
  // A count, unlike a clock, gives the same result on every run.
  const auto isSpent = [](TSParseState*) { return ParseMemory::allocations() > limits::parserAllocations; };
  const TSTree* tree =
      ts_parser_parse_with_options(parser, nullptr, {&text, read, TSInputEncodingUTF8}, {nullptr, isSpent});
  if (!tree)
    return Tree{{Node{{0, static_cast<uint32_t>(text.size())}, 1, Type::error}}, {}, true, true};
  return copyTree(ts_tree_root_node(tree), vocabulary, maxDepth);
}

} // namespace durable::syntax
