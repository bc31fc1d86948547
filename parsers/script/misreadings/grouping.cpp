#include "parsers/script/lowering.h"

#include <llvm/ADT/StringSwitch.h>

namespace durable::ir {

Lowering::Precedence Lowering::precedenceOf(std::string_view binaryOperator) {
  return llvm::StringSwitch<Precedence>(binaryOperator)
      .Cases("??", "||", Precedence::Or)
      .Case("&&", Precedence::And)
      .Case("|", Precedence::BitOr)
      .Case("^", Precedence::BitXor)
      .Case("&", Precedence::BitAnd)
      .Cases("==", "!=", "===", "!==", Precedence::Equality)
      .Cases("<<", ">>", ">>>", Precedence::Shift)
      .Cases("+", "-", Precedence::Sum)
      .Cases("*", "/", "%", Precedence::Product)
      .Case("**", Precedence::Power)
      .Default(Precedence::Comparison);
}

/// The grammars give `!`, `as` and type arguments all that precedes them as their operand, so that
/// `await a<T>(b).c` reads as `((await a)<T>(b)).c` and `a || b! && c` as `((a || b)!) && c`. Without
/// parentheses an operator is never inside one that binds tighter, so `apply` moves in to its last operand.
const Node* Lowering::regrouped(const Node* operand, Precedence precedence, Span whole, Operation apply) {
  const bool isPrefix = operand->kind == Kind::Await || operand->kind == Kind::Unary;
  const bool isInfix = operand->kind == Kind::Binary || operand->kind == Kind::Logical;
  const bool bindsLooser =
      isPrefix ? precedence == Precedence::Postfix : isInfix && precedenceOf(operand->text) < precedence;
  if (!bindsLooser || openingParentheses_.contains(operand))
    return apply(operand, whole);
  const Node* last = operand->operands.back();
  const auto opening = openingParentheses_.find(last);
  const uint32_t begin = opening == openingParentheses_.end() ? last->span.begin : opening->second;
  const Node* inner = regrouped(last, precedence, {begin, whole.end}, apply);
  return isPrefix ? make(operand->kind, whole, {inner}, operand->text)
                  : make(operand->kind, whole, {operand->operands[0], inner}, operand->text);
}

} // namespace durable::ir
