#include "checks/platform/packages.h"
#include "checks/trace/builtins/builtins.h"
#include "parsers/sql/tokens.h"
#include "parsers/text.h"

namespace durable::models {
namespace {

using Kind = Atom::Kind;

Value withExtent(Tracer& tracer, const Value& list, Extent extent) {
  extent.items = {};
  if (list.count == 1 && list.has(Kind::Object))
    list.first->object->extent = tracer.arena().make<Extent>(extent);
  return list;
}

/// The extent of a list that has this many elements, as in `Array(ids.length)`.
Extent extentOfCount(Values& values, const Value& count) {
  for (const Term* term = count.term; term; term = term->left.term) {
    if (term->kind == Term::Kind::Member && isOneOf(term->text, {"length", "size"})) {
      Extent extent = extentOf(values, term->left);
      extent.isExact &= term == count.term;
      return extent;
    }
    if (term->kind != Term::Kind::Arithmetic || term->text != "-")
      break;
  }
  return {count.open ? NAN : count.greatest().value_or(NAN), count.constant() != nullptr, count.origins};
}

bool isPlaceholders(const Atom* item) {
  return item && item->kind == Kind::String && contains(item->text, "?") &&
         (item->isExactString() || (item->assembly && !item->assembly->lists.empty())) &&
         std::ranges::none_of(item->text, [](char c) { return c == '/' || c == '&'; });
}

/// The item once for each element, with the separator between.
Value repeated(Tracer& tracer, const Atom& item, std::string_view separator, const Extent& extent) {
  constexpr double mostSpelledOut = 200;
  std::string text(item.text);
  if (extent.isExact && extent.most >= 1 && extent.most <= mostSpelledOut && item.isExactString()) {
    for (int i = 1; i < static_cast<int>(extent.most); ++i)
      text += concat(separator, item.text);
    return tracer.values().copyOfString(text);
  }
  // A row of unknown width counts as its first placeholder.
  for (size_t at = 0; (at = text.find(sql::andSoOn)) != std::string::npos;)
    text.erase(at, sql::andSoOn.size());
  const std::array list{PlaceholderList{extent, static_cast<size_t>(std::ranges::count(text, '?'))}};
  return tracer.values().of(
      Atom{.kind = Kind::String,
           .text = tracer.arena().keep(concat(text, sql::andSoOn)),
           .assembly = tracer.arena().make<Assembly>(Assembly{.lists = tracer.arena().copy(list)})},
      extent.from.without(dataMarks));
}

std::optional<Value> joinedText(Tracer& tracer, const CallSite& site) {
  Values& values = tracer.values();
  const Value separator = site.arguments.empty() ? values.string(",") : site.argument(0);
  const Atom* list =
      site.receiver.count == 1 && !site.receiver.open ? site.receiver.find(Kind::Object) : nullptr;
  if (!list || !separator.constant() || !separator.first->isExactString())
    return std::nullopt;
  const Extent extent = extentOf(values, site.receiver);
  if (!extent.items.empty() && !list->object->escaped) {
    std::vector<Value> pieces;
    for (const Value& item : extent.items)
      pieces.insert(pieces.end(), {item, separator});
    pieces.pop_back();
    // A module's own statements are not run, and may add to its lists.
    const ir::Node* body = list->object->longLived ? list->object->module->body : nullptr;
    pieces[0].unstable |= body && std::ranges::any_of(body->operands, [](const ir::Node* it) {
                            return it && (it->kind == ir::Kind::Discard || it->kind == ir::Kind::If ||
                                          it->kind == ir::Kind::ForEach);
                          });
    return values.concatenate(pieces);
  }
  // Conditions that are pushed one by one are not a repetition, unless they are all the same.
  const Value& item = list->object->elements;
  if (item.count == 1 && !item.open && isPlaceholders(item.first) &&
      (contains(separator.string(), ",") ||
       (extent.most > 1 && !list->object->contents.has(Source::Extended) &&
        containsName(separator.string(), "OR"))) &&
      (!contains(item.string(), "=") || !contains(separator.string(), ",")))
    return repeated(tracer, *item.first, separator.string(), extent);
  return std::nullopt;
}

/// The statements of a script that is run piece by piece.
std::optional<Value> splitScript(Tracer& tracer, const CallSite& site) {
  const Atom* separator = site.argument(0).constant();
  if (!separator || !separator->isExactString() || separator->text.empty() || site.receiver.count == 0 ||
      !std::ranges::all_of(site.receiver.atoms(), &Atom::isSql))
    return std::nullopt;
  Value pieces{nullptr, 0, site.receiver.open};
  const bool isClean = std::ranges::all_of(site.receiver.atoms(), [&](const Atom& script) {
    return std::ranges::none_of(sql::statementsIn(script.text),
                                [&](std::string_view it) { return contains(it, separator->text); });
  });
  for (const Atom& script : site.receiver.atoms())
    for (std::string_view rest = script.text; !rest.empty();) {
      const size_t end = std::min(rest.find(separator->text), rest.size());
      // A piece of a trigger, or of a string, may be put together again.
      if (const std::string_view text = trim(rest.substr(0, end)); sql::looksLikeStatement(text))
        pieces =
            tracer.values().join(pieces, isClean ? tracer.values().string(text)
                                                 : asGuess(tracer.values(), tracer.values().string(text)));
      rest.remove_prefix(std::min(end + separator->text.size(), rest.size()));
    }
  return tracer.values().listOf(pieces, &tracer.module());
}

/// How many elements `slice` or `splice` gives at most. Infinite if it runs to the end.
double widthOf(const CallSite& site) {
  const std::optional<double> first = site.argument(0).greatest();
  const std::optional<double> second = site.argument(1).greatest();
  if (site.arguments.size() < 2)
    return first.value_or(0) < 0 ? -*first : first || site.arguments.empty() ? INFINITY : NAN;
  if (site.name == "splice")
    return second.value_or(NAN);
  return first && second > first ? *second - *first : NAN;
}

Value portionOf(Tracer& tracer, const CallSite& site, const Value& result) {
  Values& values = tracer.values();
  Extent extent = extentOf(values, site.receiver);
  const double width = widthOf(site);
  extent.most = std::isnan(width) ? width : std::min(width, extent.most);
  extent.isExact = false;
  if (result.has(Kind::Object) || std::isinf(extent.most))
    return withExtent(tracer, result, extent);
  const Atom portion{.kind = Kind::Portion, .number = extent.most};
  return result.count == 0 && !site.receiver.has(Kind::String) ? values.withAtoms(result, {&portion, 1})
                                                               : result;
}

void noteFirstFew(const CallSite& site) {
  if (site.argument(0).constant() && site.argument(0).least() == 0.0 && site.argument(1).least())
    forEachTermOf(site.receiver, [](const Term& it) {
      if (it.kind == Term::Kind::Result && it.step->is(Effect::Read))
        it.step->owner->steps[it.step->index]->traits.add(Trait::Sliced);
    });
}

/// A literal, or a row of them such as `Array(8).fill(null)`.
bool isBlankElement(const ir::Node& node) {
  using Node = ir::Kind;
  if (node.kind == Node::Call)
    return node[0].kind == Node::Member && node[0].text == "fill";
  return node.kind == Node::String || node.kind == Node::Number || node.kind == Node::Boolean ||
         node.kind == Node::Nothing || (node.kind == Node::Array && node.operands.empty());
}

void notePush(Tracer& tracer, const CallSite& site) {
  const ir::Node* list = site.node ? (*site.node)[0].optional(0) : nullptr;
  const bool runsOnce = list && list->kind == ir::Kind::Name && list->variable && !tracer.flow().loop() &&
                        list->variable->owner == tracer.flow().activation().function &&
                        std::ranges::none_of(site.arguments, isSpread);
  const Loop* loop = tracer.flow().loop();
  for (const Atom& atom : site.receiver.atoms())
    if (atom.kind == Kind::Object) {
      const Extent* old = atom.object->extent;
      Extent extent{.most =
                        runsOnce && old ? old->most + static_cast<double>(site.arguments.size()) : INFINITY};
      if (loop && !loop->outer && old && old->most == 0)
        extent = loop->subject.has(Kind::Test) ? Extent{NAN} : extentOf(tracer.values(), loop->subject);
      extent.isExact = false;
      withExtent(tracer, {&atom, 1}, extent);
    }
}

} // namespace

std::optional<Value> callTextMethod(Tracer& tracer, const CallSite& site) {
  if (site.receiver.count == 0)
    return std::nullopt;
  if (site.name == "join")
    return joinedText(tracer, site);
  if (site.name == "split")
    return splitScript(tracer, site);
  if (site.name == "repeat" && isPlaceholders(site.receiver.constant())) {
    return repeated(tracer, *site.receiver.first, "", extentOfCount(tracer.values(), site.argument(0)));
  }
  if (site.name == "fill" && site.receiver.has(Kind::Object) && isPlaceholders(site.argument(0).constant()))
    return withExtent(tracer, tracer.values().listOf(site.argument(0), &tracer.module()),
                      extentOf(tracer.values(), site.receiver));
  // `"?,".repeat(n).slice(0, -1)`
  if (const Atom* marks = site.receiver.constant();
      site.name == "slice" && marks && marks->kind == Kind::String && marks->text.ends_with(sql::andSoOn)) {
    Atom trimmed = *marks;
    trimmed.text = tracer.arena().keep(concat("?", sql::andSoOn));
    return tracer.values().of(trimmed, site.receiver.origins);
  }
  return refineDefinition(tracer, site);
}

Value measured(Tracer& tracer, const CallSite& site, Value result) {
  Values& values = tracer.values();
  const std::string_view name = site.name;
  if (name == "push" || name == "unshift") {
    notePush(tracer, site);
    noteLengthening(tracer, site.at);
  } else if (name == "set" || name == "add") {
    noteKey(tracer, site.argument(0), site.at);
  } else if (name == "map" || name == "filter" || name == "sort") {
    Extent extent = extentOf(values, site.receiver);
    extent.isExact &= name != "filter";
    withExtent(tracer, result, extent);
  } else if (name == "serializeAttachment") {
    if (const Origins origins = values.deepOrigins(site.argument(0));
        origins.has(Source::Extended) && origins.has(Source::Sockets))
      tracer.flow().add(Effect::ExtendAttachment, site.at).value = Value::unknown(origins);
  }
  if (isOneOf(name, {"pop", "shift", "splice", "sort", "reverse"}))
    for (const Atom& atom : site.receiver.atoms())
      if (const Extent* old = atom.kind == Kind::Object ? atom.object->extent : nullptr)
        withExtent(tracer, {&atom, 1}, {old->most, false, old->from});
  const Origins origins = values.deepOrigins(site.receiver);
  if (isOneOf(name, {"pop", "shift", "splice"}) && site.node && origins.has(Source::Extended))
    tracer.markExtended((*site.node)[0][0], Source::Cut);
  if (name == "concat" && origins.hasAny({Source::Stored, Source::Field}) && !site.receiver.has(Kind::String))
    result = values.join(result, values.listOf(Value::unknown(result.origins), &tracer.module()));
  if (name == "slice" || name == "splice") {
    result = portionOf(tracer, site, result);
    noteFirstFew(site);
    if (name == "slice" && site.arguments.size() == 1 && site.argument(0).least() > 0.0)
      result = values.restOf(result);
  }
  const bool shortens =
      !site.arguments.empty() &&
      (isOneOf(name, {"slice", "splice", "toSpliced"}) ||
       (name == "filter" && origins.hasAny({Source::Stored, Source::Field, Source::Sockets})));
  const bool rounds =
      origins.has(Source::Clock) &&
      (isOneOf(name, {"split", "substring", "substr", "toDateString", "toLocaleDateString"}) ||
       (name.starts_with("get") && name != "getTime" && site.receiver.has(Kind::Time)));
  return (shortens && !origins.sources.empty()) || rounds ? values.withOrigins(result, {{Source::Cut}})
                                                          : result;
}

std::optional<Value> makeSizedList(Tracer& tracer, const Atom& callee, const CallSite& site) {
  Values& values = tracer.values();
  const Value first = site.argument(0);
  if (callee.kind == Kind::Package) {
    if (!cutsIntoChunks(callee.text, callee.member))
      return std::nullopt;
    const Value portion = values.numeric(Kind::Portion, site.argument(1).greatest().value_or(NAN));
    return values.listOf(values.join(portion, Value::unknown(values.deepOrigins(first).with(Source::Cut))),
                         &tracer.module());
  }
  if (callee.text != "Array")
    return std::nullopt;
  if (callee.member.empty() && site.arguments.size() == 1 &&
      (first.has(Kind::Number) || first.origins.has(Source::Counted)))
    return withExtent(tracer, values.listOf(Value::unknown(first.origins), &tracer.module()),
                      extentOfCount(values, first));
  // Only a function that takes nothing and gives a blank element is looked into.
  const Atom* mapper = callee.member == "from" ? site.argument(1).find(Kind::Closure) : nullptr;
  const ir::Node* body = mapper ? mapper->closure->function->body : nullptr;
  if (!body || body->kind != ir::Kind::Return || !body->optional(0) || !isBlankElement((*body)[0]))
    return std::nullopt;
  const Value* length = first.option("length");
  return withExtent(tracer, values.listOf(tracer.callBack(site.argument(1), {}, site.at), &tracer.module()),
                    length ? extentOfCount(values, *length) : extentOf(values, first));
}

Value spreadOf(Values& values, const Value& list) {
  Value element = values.elementOf(list);
  element.open = true;
  return values.computed(element, {Term::Kind::Member, "...", Value::unknown(element.origins)});
}

void noteYield(Tracer& tracer, const Value& value) {
  // Other generators are not followed.
  if (Activation& code = tracer.flow().activation(); value.origins.has(Source::Cut))
    code.result = tracer.values().join(code.result, tracer.values().listOf(value, &tracer.module()));
}

void noteKey(Tracer& tracer, const Value& key, Location at) {
  // A key that was taken out of other data may only have been kept beside a time, or be used again.
  if (isFresh(key.origins) && !key.unstable &&
      !key.origins.hasAny({Source::Stored, Source::Field, Source::Remote, Source::Unresolved}))
    noteLengthening(tracer, at);
}

void noteLengthening(Tracer& tracer, Location at) {
  const auto& steps = tracer.flow().activation().steps;
  for (size_t i = steps.size(); i-- > 0 && steps[i]->at == at && steps[i]->is(Effect::Assign);)
    steps[i]->traits.add(Trait::Lengthens);
}

} // namespace durable::models
