#include "checks/storage/statements.h"

#include "checks/storage/surroundings.h"
#include "parsers/sql/tokens.h"
#include "parsers/text.h"

#include <llvm/ADT/DenseSet.h>

namespace durable::storage {
namespace {

using sql::Token;

/// Fills the holes that can only hold values.
std::string withValuesFilled(std::string_view statement) {
  const std::vector<Token> tokens = sql::tokenize(statement);
  std::string text;
  size_t copied = 0;
  for (size_t i = 1; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const bool isBareHole = token.kind == Token::Kind::Hole && token.end == token.begin + 1;
    const bool isLast = i + 1 == tokens.size() || tokens[i + 1].isAny({")", "offset"});
    const bool isNumber = isBareHole && isLast && tokens[i - 1].isAny({"limit", "offset"});
    if (!isNumber && token.kind != Token::Kind::AndSoOn)
      continue;
    // `"?,".repeat(n - 1) + "?"` stays as it is, and has two.
    text.append(statement.substr(copied, token.begin - copied)).append(isNumber ? "1" : "");
    copied = token.end;
  }
  return text.append(statement.substr(copied));
}

std::string subjectOfChange(sql::Tokens tokens) {
  const bool isAttached =
      std::ranges::any_of(tokens.first(std::min<size_t>(tokens.size(), 3)), [](const Token& it) {
        return it.isAny({"index", "trigger"});
      });
  auto name = std::ranges::find_if(tokens, [&](const Token& it) {
    return isAttached ? it.is("on") : it.isAny({"table", "view"});
  });
  name = std::find_if(name, tokens.end(), [](const Token& it) {
    return !it.isAny({"on", "table", "view", "if", "not", "exists", "main", "."});
  });
  return name != tokens.end() && name->kind != Token::Kind::Hole ? name->text : "";
}

/// The outermost call on the path that is given the text.
Location whereHandedOver(const Path& path) {
  const Atom* script = path.back()->query->script;
  const auto isGiven = [&](const Value& argument) {
    bool found = false;
    forEachAtomWithin(
        argument, [&](const Atom& it) { found |= it.kind == Atom::Kind::String && it.text == script->text; },
        2);
    // A list of statements is not handed over for the sake of one.
    const Atom* list = argument.find(Atom::Kind::Object);
    return found && (!list || list->object->elements.count <= 1);
  };
  size_t depth = path.size() - 1;
  for (size_t i = depth; script && i-- > 0;)
    if (std::ranges::any_of(path[i]->arguments, isGiven))
      depth = i;
  return path[depth]->at;
}

bool isOnlyAGuess(const Query& query) {
  const Value& text = query.call->text;
  bool isReassigned = false;
  forEachTermOf(text, [&](const Term& term) { isReassigned |= term.kind == Term::Kind::Variable; });
  return text.open || isReassigned ||
         (query.script && query.script->assembly && query.script->assembly->isGuess);
}

class Collector {
public:
  explicit Collector(const DurableClass& type) {
    for (const EntryPoint& entry : type.entries()) {
      way_ = {&entry};
      visit(*entry.code);
    }
  }

  std::vector<Statement> take() { return std::move(statements_); }

private:
  void visit(const Activation& code) {
    if (!code.effects.hasAny({Effect::Read, Effect::Write, Effect::Delete}) || !seen_.insert(&code).second)
      return;
    for (const Step* step : code.steps) {
      way_.path.push_back(step);
      // A handler is an entry point of its own.
      if (step->callee && step->timing != Timing::Handler)
        visit(*step->callee);
      if (step->query && step->query->call->form == SqlCall::Form::Migration && !step->query->text.empty())
        for (const std::string_view text : sql::statementsIn(step->query->text))
          add(text);
      else if (step->query)
        add(step->query->text);
      way_.path.pop_back();
    }
  }

  void add(std::string_view text) {
    if (statements_.size() > mostStatements)
      return;
    const Step& step = way_.step();
    const Query& query = *step.query;
    const Location at = whereHandedOver(way_.path);
    // A script may say the same thing twice, as one that rebuilds a table does.
    const bool isScript = query.script && text.size() < query.script->text.size();
    const auto [position, isNew] =
        positions_.try_emplace({at, text, isScript ? text.data() : nullptr}, statements_.size());
    if (!isNew) {
      statements_[position->second].steps.push_back(&step);
      return;
    }
    Statement& statement = statements_.emplace_back();
    statement.text = withValuesFilled(text);
    statement.at = at;
    const std::vector<Token> tokens = sql::tokenize(statement.text);
    if (const std::vector<sql::Statement> parsed = sql::parse(statement.text); !parsed.empty()) {
      statement.verb = parsed[0].verb;
      statement.table = statement.changesSchema() ? subjectOfChange(tokens) : parsed[0].table;
    }
    statement.form = query.call->form;
    statement.hasHoles = !query.script || std::ranges::count(tokens, Token::Kind::Hole, &Token::kind) > 0;
    statement.isGuess = isOnlyAGuess(query);
    statement.runsAtStartUp = way_.entry->role == Role::StartUp;
    statement.isConditional =
        findGuard(way_.path, [](const Guard& it) { return !it.branch || !it.branch->is(Effect::Loop); });
    statement.isCaught = catcherOn(way_.path);
    statement.migration = query.call->migration;
    statement.order = query.call->order;
    statement.steps = {&step};
    statement.way = way_;
  }

  Occurrence way_;
  llvm::DenseSet<const Activation*> seen_;
  std::map<std::tuple<Location, std::string_view, const void*>, size_t> positions_;
  std::vector<Statement> statements_;
};

} // namespace

std::vector<Statement> statementsOf(const DurableClass& type) {
  return Collector(type).take();
}

} // namespace durable::storage
