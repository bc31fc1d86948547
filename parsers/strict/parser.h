#pragma once

#include "parsers/strict/scanner.h"
#include "parsers/syntax_tree.h"

namespace durable::syntax {

/// Recursive descent. A method that is named for a construct adds one node, after that node's descendants;
/// one that starts with `skip` adds none. After a failure every method returns at once, having added
/// anything.
class StrictParser {
public:
  StrictParser(std::string_view text, Grammar grammar, size_t maxDepth);
  std::optional<Tree> parse();

private:
  /// Where a node starts.
  struct Mark {
    uint32_t firstNode;
    uint32_t begin;
  };
  struct Checkpoint {
    Scanner::State scanner;
    size_t nodes;
  };
  /// Counts a level of recursion while it lives.
  class Nested {
  public:
    explicit Nested(StrictParser& parser) : parser_(parser) {
      // One level of the tree takes up to this many here.
      constexpr size_t perLevel = 3;
      parser.isTooDeep_ |= ++parser.depth_ > perLevel * parser.maxDepth_;
      if (parser.isTooDeep_)
        parser.fail();
    }
    ~Nested() { --parser_.depth_; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

  private:
    StrictParser& parser_;
  };
  /// Where an expression stands, if that changes where it ends.
  enum class Place : uint8_t { Anywhere, BeforeIn, BeforeColon };
  /// Whether a pattern's targets are new names, or anything that can be assigned to.
  enum class Targets : uint8_t { Declared, Assigned };

  const Token& token() const { return scanner_.token(); }
  bool is(std::string_view text) const { return token().text == text; }
  bool isAtEnd() const { return token().kind == Token::Kind::End; }
  void advance() { scanner_.advance(); }
  void fail() { scanner_.fail(); }
  bool accept(std::string_view text) { return is(text) && (advance(), true); }
  void expect(std::string_view text) {
    if (!accept(text))
      fail();
  }
  /// Like `accept`, but adds the token to the tree.
  bool keep(std::string_view text) { return is(text) && (leaf(Type::token), true); }

  Mark mark() const { return {static_cast<uint32_t>(nodes_.size()), token().begin}; }
  Checkpoint save() const { return {scanner_.save(), nodes_.size()}; }
  /// Tries a reading, and goes back if it fails or gives false.
  template <typename Reading>
  bool attempt(Reading reading) {
    const Checkpoint before = save();
    if (reading() && !scanner_.hasFailed())
      return true;
    restore(before);
    return false;
  }
  /// Items between commas, up to and including `close`.
  template <typename Item>
  void listUpTo(std::string_view close, Item item) {
    while (!is(close) && !isAtEnd()) {
      item();
      if (!accept(","))
        break;
    }
    expect(close);
  }

  // parser.cpp
  void restore(const Checkpoint& checkpoint);
  void finish(Mark start, Type type);
  /// Replaces all since `start` with a node that lowering passes over.
  void erase(Mark start);
  void leaf(Type type);
  /// Gives the last node its field.
  void label(Field field);
  void name(Type type = Type::identifier);
  void skipName();
  void endStatement();
  bool isFollowedByName();
  std::optional<std::vector<Node>> inSourceOrder() const;

  // statements.cpp
  void statement();
  bool tryControlStatement();
  bool tryDeclaration();
  void block();
  void parenthesized(Field field);
  bool startsVariables();
  Type variables(Place place);
  void forLoop();
  bool tryForEachHead();
  void switchBody();
  void tryClauses();
  void enumBody();

  // modules.cpp
  void importStatement();
  void importClause();
  void exportStatement(Mark start);
  void specifiers(Type list, Type item);
  void moduleSource();

  // expressions.cpp
  void expression(Place place = Place::Anywhere);
  void assignment(Place place = Place::Anywhere);
  void binary(int weakest, Place place);
  void unary();
  void accessChain(bool takesCalls = true);
  void primary();
  void namedPrimary();
  void arguments();
  void element();
  void objectMember();
  void templateString();

  // functions.cpp
  void function(Type named, Type anonymous);
  bool tryArrowFunction(Place place);
  void arrowBody(Mark start, Place place);
  void signatureAndBody(Mark start, Type type);
  void parameters();
  void parameter();
  void pattern(Targets targets);
  void defaultValue(Mark start, Type type);
  void propertyPattern(Targets targets);
  void propertyName();

  // classes.cpp
  void classDefinition(Mark start, Type named);
  void classMember();
  bool isModifier();
  bool methodPrefix();
  void decorator();
  void skipDecorators();

  // types.cpp
  void skipAnnotation();
  void skipType();
  void skipTypeOperand();
  void skipPrimaryType();
  bool startsFunctionType();
  void skipTypeParameters();
  void skipTypeArguments();
  bool trySkipCallTypeArguments();
  void skipBracketed();
  void skipTemplateType();
  bool tryTypeDeclaration();

  // jsx.cpp
  void jsxElement();
  void jsxElementAfterAngle();
  void jsxExpression();
  std::string_view skipJsxName();

  // json.cpp
  void jsonValue();

  std::string_view text_;
  Scanner scanner_;
  bool isJson_;
  bool hasTypes_;
  bool hasJsx_;
  size_t maxDepth_;
  size_t depth_ = 0;
  bool isTooDeep_ = false;
  std::vector<Node> nodes_;
};

/// The words that no variable may be called.
bool isReserved(std::string_view word);

} // namespace durable::syntax
