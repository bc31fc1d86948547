#include "tools/lsp/workspace/document.h"

#include "checks/files/parallel.h"
#include "checks/files/paths.h"
#include "parsers/limits.h"
#include "parsers/text.h"

#include <utility>

namespace durable::lsp {
namespace {

/// A `SourceFile` drops one mark, so it is given one to spare the text's own.
template <typename... Parts>
std::shared_ptr<const SourceFile> verbatim(const std::string& path, const Parts&... parts) {
  return std::make_shared<SourceFile>(path, concat(byteOrderMark, parts...));
}

} // namespace

Document::Document(std::string uri, const std::string& path, std::string_view text, int version)
    : uri_(std::move(uri)), version_(version), shown_(verbatim(path, text)), judged_(shown_) {}

bool Document::isOfInterest(std::string_view path) {
  return ir::isScriptPath(path) || config::isWranglerConfigName(paths::name(path));
}

void Document::rename(const std::string& path) {
  judged_ = shown_ = verbatim(path, shown_->text());
}

void Document::replace(Span span, std::string_view text) {
  // Some clients send whole lines, or the whole file, for one keystroke.
  std::string_view old = shown_->text(span);
  const size_t sameStart = std::ranges::mismatch(old, text).in1 - old.begin();
  old.remove_prefix(sameStart);
  text.remove_prefix(sameStart);
  const size_t sameEnd =
      std::mismatch(old.rbegin(), old.rend(), text.rbegin(), text.rend()).first - old.rbegin();
  text.remove_suffix(sameEnd);
  span.begin += sameStart;
  span.end -= sameEnd;
  if (span.begin == span.end && text.empty())
    return;
  shifts_.push_back({span, static_cast<uint32_t>(text.size())});
  shown_ = verbatim(path(), shown_->text().substr(0, span.begin), text, shown_->text().substr(span.end));
}

void Document::setVersion(int version) {
  // Bounds what a burst of broken versions can cost.
  constexpr size_t mostDrafts = 8;
  version_ = version;
  drafts_.push_back({shown_, shifts_.size()});
  if (drafts_.size() > mostDrafts)
    drafts_.pop_front();
}

Document::Parsed Document::parse(std::string_view text) const {
  Parsed parsed;
  if (text.size() > limits::fileBytes)
    return parsed;
  const auto file = std::make_shared<SourceFile>(path(), std::string(text));
  if (!ir::isScriptPath(path())) {
    parsed.config = config::readWranglerConfig(file);
    parsed.damage.places = parsed.config->document.error ? 1 : 0;
    return parsed;
  }
  onLargeStack([&] { parsed.module = ir::lower(file); });
  // A file past a limit is not half-typed, and the analysis is to say so.
  if (parsed.module->body)
    for (const Problem& problem : parsed.module->problems)
      parsed.damage = {parsed.damage.places + 1, parsed.damage.bytes + problem.span.end - problem.span.begin};
  return parsed;
}

/// The judged text may have errors of its own: it was opened so, or has syntax that the grammar lacks.
bool Document::isWorseThanJudged(Damage damage) {
  if (damage.places == 0)
    return false;
  if (!judgedDamage_)
    judgedDamage_ = parse(judged()).damage;
  return damage.places > judgedDamage_->places || damage.bytes > judgedDamage_->bytes;
}

Document::Settled Document::settle() {
  const bool isInsisted = std::exchange(isInsisted_, false);
  if (isInsisted && isHalfTyped())
    drafts_ = {{shown_, shifts_.size()}};
  const std::deque<Draft> drafts = std::exchange(drafts_, {});
  for (auto draft = drafts.rbegin(); draft != drafts.rend() && draft->shifts > 0; ++draft) {
    const Parsed parsed = parse(draft->text->text());
    const bool isAccepted = isInsisted || !isWorseThanJudged(parsed.damage);
    if (draft == drafts.rbegin())
      brokenConfig_ = isAccepted ? nullptr : parsed.config;
    if (!isAccepted)
      continue;
    judged_ = draft->text;
    judgedDamage_ = parsed.damage;
    shifts_.erase(shifts_.begin(), shifts_.begin() + static_cast<ptrdiff_t>(draft->shifts));
    return {true, parsed.module};
  }
  return {};
}

std::optional<Span> Document::shownSpan(Location at) const {
  const uint32_t mark = at.file->hadByteOrderMark() ? byteOrderMark.size() : 0;
  Span span{at.span.begin + mark, at.span.end + mark};
  if (brokenConfig_ && at.file == brokenConfig_->file.get())
    return span;
  for (const auto& [removed, inserted] : shifts_) {
    if (span.begin < span.end && removed.contains(span))
      return std::nullopt;
    const uint32_t after = removed.begin + inserted;
    if (span.begin >= removed.begin)
      span.begin = after + std::max(span.begin, removed.end) - removed.end;
    if (span.end > removed.begin)
      span.end = span.end < removed.end ? removed.begin : after + span.end - removed.end;
    span.end = std::max(span.begin, span.end);
  }
  return span;
}

} // namespace durable::lsp
