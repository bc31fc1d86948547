#include "checks/project/deploys/name_shapes.h"

#include "checks/platform/packages.h"
#include "checks/trace/origins.h"
#include "parsers/text.h"

#include <iterator>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

namespace durable {
namespace {

using Shapes = std::vector<Shape>;

std::string digitsOf(double number) {
  std::string digits;
  llvm::raw_string_ostream(digits) << llvm::format("%.15g", number);
  return digits;
}

class ShapeReader {
public:
  explicit ShapeReader(Definitions& definitions) : definitions_(definitions) {}

  Shapes read(Code code) {
    constexpr size_t mostSteps = 400;
    if (!code.node || ++steps_ > mostSteps)
      return varying(true);
    switch (code.node->kind) {
    case ir::Kind::String: return {{.pattern = std::string(code.node->text), .literals = {code.at()}}};
    case ir::Kind::Number: return {{.pattern = digitsOf(code.node->number), .literals = {code.at()}}};
    case ir::Kind::Nothing: return {};
    case ir::Kind::Template: return joined(code, 0, {Shape()});
    case ir::Kind::Binary: return code.node->text == "+" ? joined(code, 0, {Shape()}) : varying(false);
    case ir::Kind::Conditional: return either({code[1], code[2]});
    case ir::Kind::Logical: return code.node->text == "&&" ? read(code[1]) : either({code[0], code[1]});
    case ir::Kind::Call: return called(code);
    default: return named(code);
    }
  }

private:
  static Shapes varying(bool isOpen) { return {{.pattern = {wildcard}, .isOpen = isOpen}}; }

  static Shapes goingBy(std::string_view name, Shapes shapes) {
    for (Shape& shape : shapes)
      if (shape.pattern == std::string{wildcard} && !name.empty())
        shape.parts.emplace(name);
    return shapes;
  }

  static Shapes heldBy(Code holder, Shapes shapes) {
    for (Shape& shape : shapes)
      if (shape.pattern == std::string{wildcard})
        shape.holders.emplace_back(0, holder);
    return goingBy(holder.node->text, std::move(shapes));
  }

  static Shapes product(const Shapes& left, const Shapes& right) {
    constexpr size_t mostShapes = 16;
    constexpr size_t longest = 1024;
    Shapes all;
    for (const Shape& first : left)
      for (const Shape& second : right) {
        Shape& both = all.emplace_back(first);
        both.pattern += second.pattern;
        for (const auto& [offset, holder] : second.holders)
          both.holders.emplace_back(first.pattern.size() + offset, holder);
        both.parts.insert(second.parts.begin(), second.parts.end());
        both.isOpen |= second.isOpen;
        both.helper = std::max(first.helper, second.helper);
        both.isRandom |= second.isRandom;
        std::ranges::copy(second.literals, std::back_inserter(both.literals));
        if (all.size() > mostShapes || both.pattern.size() > longest)
          return varying(true);
      }
    return all;
  }

  Shapes joined(Code list, size_t from, const Shapes& separator) {
    Shapes all{Shape()};
    for (size_t i = from; i < list.node->operands.size(); ++i)
      all = product(i == from ? all : product(all, separator), read(list[i]));
    return all;
  }

  Shapes either(const std::vector<Code>& ways) {
    Shapes all;
    for (const Code& way : ways)
      std::ranges::move(read(way), std::back_inserter(all));
    return all;
  }

  Shapes named(Code code) {
    if (const Code definition = definitions_.of(code))
      return heldBy(code, read(definition));
    Shapes shapes = heldBy(code, varying(!comesFromRequest(code)));
    if (const ir::Variable* variable = code.is(ir::Kind::Name) ? code.node->variable : nullptr;
        variable && variable->owner && !variable->definition)
      shapes[0].helper = variable->owner->name;
    return shapes;
  }

  /// `(await request.json()).room`, `url.pathname.split("/")[2]`: no code of the repository put it together.
  bool comesFromRequest(Code code) {
    constexpr int longestChain = 16;
    for (int i = 0; i < longestChain && code.node; ++i) {
      if (code.is(ir::Kind::Member) && isOneOf(code.node->text, {"searchParams", "pathname", "hostname",
                                                                 "headers", "params", "req", "json"}))
        return true;
      const ir::Variable* variable = code.is(ir::Kind::Name) ? code.node->variable : nullptr;
      const Code declaration{code.module, variable && !variable->reassigned ? variable->definition : nullptr};
      const auto takesPartOfRequest = [&](const ir::Node* it) {
        return isOneOf(it->text, {"searchParams", "pathname", "hostname", "headers", "params"}) &&
               (*it)[0].kind == ir::Kind::Name && (*it)[0].variable == variable;
      };
      if (declaration.is(ir::Kind::Declare) && declaration[0].is(ir::Kind::ObjectPattern) &&
          std::ranges::any_of(declaration[0].node->operands, takesPartOfRequest))
        return true;
      const bool isPart = code.is(ir::Kind::Member) || code.is(ir::Kind::Index) || code.is(ir::Kind::Call) ||
                          code.is(ir::Kind::Await);
      code = isPart ? code[0] : declaration.is(ir::Kind::Declare) ? declaration[1] : definitions_.of(code);
    }
    return false;
  }

  /// Only a function of the platform or of a package is known by its name.
  bool drawsAtRandom(Code call) const {
    return call.is(ir::Kind::Call) && mayMakeRandomValue(call[0].node->text) &&
           !Definitions(definitions_).resolved(call[0]).function();
  }

  Shapes called(Code call) {
    const Code callee = call[0];
    const std::string_view name = callee.node->text;
    const bool isMethod = callee.is(ir::Kind::Member);
    if (isMethod ? isOneOf(name, {"toString", "trim"})
                 : isOneOf(name, {"String", "encodeURIComponent", "decodeURIComponent"}))
      return read(isMethod ? callee[0] : call[1]);
    if (isMethod && isOneOf(name, {"toLowerCase", "toUpperCase"})) {
      Shapes shapes = read(callee[0]);
      for (Shape& shape : shapes)
        shape.pattern = name == "toLowerCase" ? llvm::StringRef(shape.pattern).lower()
                                              : llvm::StringRef(shape.pattern).upper();
      return shapes;
    }
    if (isMethod && name == "concat")
      return product(read(callee[0]), joined(call, 1, {Shape()}));
    if (const Code list = isMethod && name == "join" ? definitions_.resolved(callee[0]) : Code();
        list.is(ir::Kind::Array) &&
        std::ranges::count(list.node->operands, ir::Kind::Spread, &ir::Node::kind) == 0) {
      if (call[1])
        return joined(list, 0, read(call[1]));
      return joined(list, 0, {{","}});
    }
    // Its parameters would say nothing of who calls the function around this call.
    const Code wanted = definitions_.wanted;
    const Code function = definitions_.resolved(callee);
    definitions_.wanted = wanted;
    if (function.function() && definitions_.calls.try_emplace(function.function(), call).second) {
      const auto unbind = llvm::make_scope_exit([&] { definitions_.calls.erase(function.function()); });
      Shapes shapes = goingBy(name, either(resultsOf(function)));
      // What it puts together from random digits is new each time.
      ir::walk(function.function()->body, [&](const ir::Node& node) {
        for (Shape& shape : shapes)
          shape.isRandom |= shape.isOpen && drawsAtRandom({function.module, &node});
      });
      return shapes;
    }
    if (drawsAtRandom(call))
      return {{.pattern = {wildcard}, .isRandom = true}};
    const bool isGiven = comesFromRequest(call);
    definitions_.wanted = wanted;
    return goingBy(call[1].is(ir::Kind::String) ? std::string(call[1].node->text) : outlineOf(*call.node),
                   varying(!isGiven));
  }

  Definitions& definitions_;
  size_t steps_ = 0;
};

/// The values that the code compares the holder with, or gives it.
std::vector<Code> valuesBeside(Code holder, Code code, Definitions& definitions) {
  const auto isHolder = [&](Code it) {
    return it.is(holder.node->kind) && it.node->text == holder.node->text &&
           (it.is(ir::Kind::Member) || (it.is(ir::Kind::Name) && it.node->variable == holder.node->variable));
  };
  const bool compares = code.is(ir::Kind::Binary) && isOneOf(code.node->text, {"==", "===", "!=", "!=="});
  const bool sets = code.is(ir::Kind::Declare) || code.is(ir::Kind::Assign) || code.is(ir::Kind::Default);
  if ((compares || sets) && isHolder(code[0]))
    return {code[1]};
  if (compares && isHolder(code[1]))
    return {code[0]};
  std::vector<Code> values;
  if (code.is(ir::Kind::Switch) && isHolder(code[0]))
    for (size_t i = 1; i < code.node->operands.size(); ++i)
      values.push_back(code[i][0]);
  if (code.is(ir::Kind::Call) && code[0].is(ir::Kind::Member) && isHolder(code[1]) &&
      isOneOf(code[0].node->text, {"includes", "indexOf", "has"})) {
    Code list = definitions.resolved(code[0][0]);
    list = list.is(ir::Kind::New) ? definitions.resolved(list[1]) : list;
    for (size_t i = 0; list.is(ir::Kind::Array) && i < list.node->operands.size(); ++i)
      values.push_back(list[i]);
  }
  return values;
}

} // namespace

bool Shape::isFixed() const {
  return pattern.find(wildcard) == std::string::npos;
}

std::string Shape::describe() const {
  return ticked(withStars(pattern));
}

bool Shape::differsFrom(const Shape& other) const {
  if (pattern == other.pattern)
    return false;
  // The same value with other text around it. Another helper's callers may add that text themselves.
  const bool sharesPart = helper == other.helper && std::ranges::any_of(parts, [&](const std::string& it) {
                            return other.parts.contains(it);
                          });
  if (!mayMatch(pattern, other.pattern) || sharesPart)
    return true;
  // One object for all, as against one for each caller. A caller may still ask for `room:lobby` as `room:*`.
  return !isOpen && !other.isOpen &&
         (isFixed() == other.isFixed() || (isFixed() ? other : *this).pattern.size() == 1);
}

std::string Shape::wordThatVariesNow(const Shape& other, Resolver& resolver) const {
  const size_t start = std::ranges::mismatch(pattern, other.pattern).in1 - pattern.begin();
  if (start == pattern.size() || pattern[start] != wildcard || other.pattern.size() < pattern.size() ||
      !std::string_view(other.pattern)
           .substr(start + 1)
           .ends_with(std::string_view(pattern).substr(start + 1)))
    return "";
  const std::string word = other.pattern.substr(start, other.pattern.size() - pattern.size() + 1);
  Definitions definitions(resolver);
  bool mayBeWord = false;
  for (const std::pair<size_t, Code>& holder : holders)
    ir::walk(holder.first == start ? holder.second.module->body : nullptr, [&](const ir::Node& node) {
      for (const Code& value : valuesBeside(holder.second, {holder.second.module, &node}, definitions))
        mayBeWord |= std::ranges::count(shapesOf(definitions, value), word, &Shape::pattern) > 0;
    });
  return mayBeWord && word.find(wildcard) == std::string::npos ? word : "";
}

std::vector<Shape> shapesOf(Definitions& definitions, Code code) {
  return ShapeReader(definitions).read(code);
}

bool mayMatch(std::string_view pattern, std::string_view other) {
  const auto endsOf = [](std::string_view it) {
    return std::pair(it.substr(0, it.find(wildcard)), it.substr(it.rfind(wildcard) + 1));
  };
  const auto [start, end] = endsOf(pattern);
  const auto [otherStart, otherEnd] = endsOf(other);
  const bool varies = start != pattern;
  const bool otherVaries = otherStart != other;
  return pattern == other ||
         (((varies && otherStart.starts_with(start)) || (otherVaries && start.starts_with(otherStart))) &&
          ((varies && otherEnd.ends_with(end)) || (otherVaries && end.ends_with(otherEnd))));
}

std::string withStars(std::string pattern) {
  std::ranges::replace(pattern, wildcard, '*');
  return pattern;
}

} // namespace durable
