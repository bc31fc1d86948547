#include "checks/report/suppressions.h"

#include "parsers/text.h"

#include <llvm/Support/GlobPattern.h>

namespace durable {
namespace {

class CommentReader {
public:
  CommentReader(const SourceFile& file, std::span<const Span> comments) : file_(file), comments_(comments) {}

  void read(size_t index) {
    comment_ = index;
    llvm::StringRef text = llvm::StringRef(file_.text(comments_[index])).ltrim("/*# \t\r\n");
    text.consume_back("*/");
    if (text.consume_front("durable-tidy-disable"))
      readOwn(text);
    else if (const size_t at = findText(text, "NOLINT"); at != std::string_view::npos)
      readClangTidy(text.substr(at + std::string_view("NOLINT").size()));
  }

  std::vector<Suppression> found;

private:
  uint32_t ownLine() const { return file_.position(comments_[comment_].begin).line; }

  /// The next line that is not just another comment, so that suppressions for several tools can stack.
  uint32_t nextLine() {
    if (comment_ < stackEnd_)
      return lineAfterStack_;
    stackEnd_ = comment_ + 1;
    uint32_t line = file_.position(comments_[comment_].end - 1).line + 1;
    for (const Span next : comments_.subspan(comment_ + 1)) {
      if (trim(file_.text(file_.line(line))) != trim(file_.text(next)) ||
          file_.position(next.begin).line != line)
        break;
      ++line;
      ++stackEnd_;
    }
    lineAfterStack_ = line;
    return line;
  }

  Suppression& add(std::string_view rule, uint32_t line, llvm::StringRef reason = "") {
    // Each of a comment's rules has a copy.
    constexpr size_t longestReason = 1000;
    return found.emplace_back(
        Suppression{.at = {&file_, comments_[comment_]},
                    .rule = std::string(rule),
                    .line = line,
                    .reason = reason.take_front(longestReason).trim("-:* \t\r\n").str()});
  }

  void readOwn(llvm::StringRef text) {
    const llvm::StringRef scope =
        text.take_until([](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
    if (!isOneOf(scope, {"-next-line", "-line", "-file"})) {
      add("", 0).mistake = concat(ticked(concat("durable-tidy-disable", std::string_view(scope))),
                                  " is not a directive; it must end in `-next-line`, `-line` or `-file`");
      return;
    }
    const uint32_t line = scope == "-file" ? 0 : scope == "-line" ? ownLine() : nextLine();
    const auto [names, reason] = text.drop_front(scope.size()).split("--");
    const std::vector<std::string_view> rules = durable::split(names, ',');
    for (const std::string_view rule : rules)
      add(rule, line, reason);
    if (rules.empty())
      add("", line).mistake = "this suppression names no rule";
  }

  void readClangTidy(llvm::StringRef text) {
    const uint32_t line = text.consume_front("NEXTLINE") ? nextLine() : ownLine();
    if (!text.empty() && isNameCharacter(text.front()))
      return;
    if (!text.consume_front("(")) {
      add("*", line, text).isBroad = true;
      return;
    }
    const auto [checks, reason] = text.split(')');
    for (llvm::StringRef check : durable::split(checks, ','))
      if (check == "*" || check.consume_front("durable-"))
        add(check, line, reason).isBroad = check.contains('*');
  }

  const SourceFile& file_;
  std::span<const Span> comments_;
  size_t comment_ = 0;
  /// The comments before this one share their next line.
  size_t stackEnd_ = 0;
  uint32_t lineAfterStack_ = 0;
};

} // namespace

bool Suppression::covers(const Finding& finding) const {
  if (finding.at.file != at.file || (line != 0 && finding.at.begin().line != line))
    return false;
  if (!isBroad)
    return rule == finding.rule;
  auto glob = llvm::expectedToOptional(llvm::GlobPattern::create(rule));
  return glob && glob->match(finding.rule);
}

SuppressionIndex::SuppressionIndex(std::span<const Suppression> suppressions) {
  for (const Suppression& suppression : suppressions)
    byLine_.emplace(std::pair(suppression.at.file, suppression.line), &suppression);
}

std::vector<const Suppression*> SuppressionIndex::covering(const Finding& finding) const {
  std::vector<const Suppression*> found;
  for (const uint32_t line : {0U, finding.at.begin().line})
    for (auto [entry, end] = byLine_.equal_range({finding.at.file, line}); entry != end; ++entry)
      if (entry->second->covers(finding))
        found.push_back(entry->second);
  return found;
}

std::vector<Suppression> readSqlSuppressions(const SourceFile& file) {
  std::vector<Span> comments;
  for (uint32_t number = 1; number <= file.lineCount(); ++number)
    if (llvm::StringRef line = llvm::StringRef(file.text(file.line(number))).ltrim();
        line.consume_front("--"))
      comments.push_back({file.line(number).end - static_cast<uint32_t>(line.size()), file.line(number).end});
  return readSuppressions(file, comments);
}

std::vector<Suppression> readSuppressions(const SourceFile& file, std::span<const Span> comments) {
  CommentReader reader(file, comments);
  for (size_t i = 0; i < comments.size(); ++i)
    reader.read(i);
  return std::move(reader.found);
}

} // namespace durable
