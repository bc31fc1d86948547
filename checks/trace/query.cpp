#include "checks/trace/query.h"

#include "checks/trace/values.h"
#include "parsers/sql/tokens.h"

namespace durable {
namespace {

static_assert(wildcard == sql::hole);

constexpr Assembly guess{.isGuess = true};

/// One text that a concatenation may give.
struct Draft {
  std::string text;
  std::vector<PlaceholderList> lists;
  bool isGuess = false;

  Draft followedBy(const Atom& piece) const {
    constexpr size_t longest = 200'000;
    constexpr double largestExact = 1e15;
    Draft longer = *this;
    if (piece.kind == Atom::Kind::String && text.size() + piece.text.size() <= longest)
      longer.text += piece.text;
    else if (piece.kind == Atom::Kind::Number && piece.number == std::trunc(piece.number) &&
             std::abs(piece.number) < largestExact)
      longer.text += std::to_string(static_cast<int64_t>(piece.number));
    else if (!text.ends_with(wildcard))
      longer.text += wildcard;
    if (piece.kind == Atom::Kind::String && piece.assembly) {
      longer.lists.insert(longer.lists.end(), piece.assembly->lists.begin(), piece.assembly->lists.end());
      longer.isGuess |= piece.assembly->isGuess;
    }
    return longer;
  }
};

bool isPartOfSql(const Value& piece) {
  return std::ranges::any_of(piece.atoms(), [](const Atom& atom) {
    return atom.isSql() || (atom.kind == Atom::Kind::String && atom.assembly);
  });
}

} // namespace

Extent extentOf(Values& values, const Value& list) {
  Extent all{.most = 0, .from = values.deepOrigins(list)};
  const bool isPortion = list.has(Atom::Kind::Portion);
  if (!isPortion && (list.open || !list.has(Atom::Kind::Object)))
    all.most = INFINITY;
  for (const Atom& atom : list.atoms()) {
    Extent own;
    if (atom.kind == Atom::Kind::Portion)
      own.most = atom.number;
    else if (atom.kind != Atom::Kind::Object)
      continue;
    // Another event may fill a list that starts empty.
    else if (const Extent* known = atom.object->extent;
             known && !(atom.object->longLived && known->most == 0))
      own = *known;
    own.from = values.origins().join(own.from, all.from);
    if (list.count == 1 && !list.open)
      return own;
    all.most = std::isnan(own.most) ? own.most : std::max(all.most, own.most);
    all.from = own.from;
  }
  return all;
}

const Extent* exactExtent(Arena& arena, std::span<const Value> items) {
  const bool areStrings =
      std::ranges::all_of(items, [](const Value& it) { return it.has(Atom::Kind::String); });
  return arena.make<Extent>(static_cast<double>(items.size()), true, Origins(),
                            areStrings ? arena.copy(items) : std::span<Value>());
}

Value asGuess(Values& values, const Value& text) {
  if (text.count != 1 || !text.first->isSql())
    return text;
  Atom marked = *text.first;
  marked.assembly = &guess;
  return values.withAtoms(text, {&marked, 1});
}

bool isSpread(const Value& argument) {
  return argument.term && argument.term->kind == Term::Kind::Member && argument.term->text == "...";
}

bool isFresh(Origins key) {
  // What was remembered may only have been kept beside a time.
  const bool isRemembered = key.hasAny({Source::Stored, Source::Field});
  return key.has(Source::Random) ||
         (!key.has(Source::Cut) && key.has(isRemembered ? Source::Incremented : Source::Clock));
}

std::optional<Value> Values::concatenateSql(std::span<const Value> pieces) {
  constexpr size_t mostTexts = 16;
  constexpr size_t longestVaried = 8000;
  if (std::ranges::none_of(pieces, isPartOfSql))
    return std::nullopt;
  const Atom unknown{Atom::Kind::Test};
  std::vector<Draft> drafts(1);
  Value result;
  for (const Value& piece : pieces) {
    // The text so far, in `text += more`, may be incomplete, but says which statement this is.
    const bool isStem = &piece == pieces.data() && isPartOfSql(piece);
    std::span<const Atom> options = piece.atoms();
    const bool isCounter = piece.unstable && piece.has(Atom::Kind::Number);
    const bool isTooLong =
        drafts.size() * options.size() > 1 && drafts[0].text.size() + piece.string().size() > longestVaried;
    if (isStem)
      options =
          options.last(std::min(options.size(), options.back().text.size() > longestVaried ? 1 : mostTexts));
    else if (isTooLong || piece.open || isCounter || options.empty() ||
             options.size() * drafts.size() > mostTexts)
      options = {&unknown, 1};
    std::vector<Draft> longer;
    for (const Draft& draft : drafts)
      for (const Atom& option : options) {
        longer.push_back(draft.followedBy(option));
        longer.back().isGuess |= options.size() > 1 || (piece.unstable && &option != &unknown);
      }
    drafts = std::move(longer);
    result.open |= isStem && (piece.open || piece.count > options.size());
    result.unstable |= piece.unstable;
    result.origins = origins_.join(result.origins, piece.origins);
  }
  result.origins.noteUse();
  std::vector<Atom> texts;
  for (const Draft& draft : drafts) {
    Atom& text = texts.emplace_back(*copyOfString(draft.text).first);
    if (!draft.lists.empty())
      text.assembly =
          arena_.make<Assembly>(Assembly{.lists = arena_.copy(draft.lists), .isGuess = draft.isGuess});
    else if (draft.isGuess)
      text.assembly = &guess;
  }
  return withAtoms(result, texts);
}

} // namespace durable
