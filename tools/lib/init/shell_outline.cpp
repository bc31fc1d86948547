#include "tools/lib/init/shell_outline.h"

#include "parsers/text.h"

#include <span>
#include <utility>

namespace durable::init {
namespace {

/// Follows the grammar of POSIX.1-2024, "Shell Command Language", as far as it takes to find statements.
class ShellScanner {
public:
  explicit ShellScanner(const Lines& lines) : lines_(lines) {}

  std::optional<std::vector<ShellStatement>> scan() {
    std::vector<ShellStatement> statements;
    for (size_t index = 0; index < lines_.size(); ++index) {
      if (!documentEnds_.empty()) {
        if (trim(lines_[index]) == documentEnds_.front())
          documentEnds_.erase(documentEnds_.begin());
      } else if (!scanLine(lines_[index])) {
        continue;
      }
      if (commands_ > 0 && isAtTopLevel()) {
        statement_.end = index + 1;
        statement_.isSimple &= std::exchange(commands_, 0) == 1;
        statements.push_back(std::exchange(statement_, {}));
      }
    }
    return isAtTopLevel() && word_.empty() && words_.empty() ? std::optional(statements) : std::nullopt;
  }

private:
  bool isAtTopLevel() const { return blocks_.empty() && documentEnds_.empty() && !continues_; }

  /// False if the command goes on in the next line.
  bool scanLine(std::string_view rest) {
    while (!rest.empty() && !(rest[0] == '#' && word_.empty() && quotes_.empty())) {
      if (rest == "\\" && !quotes_.ends_with('\''))
        return false;
      const size_t taken = takeWordPart(rest);
      rest.remove_prefix(taken > 0 ? taken : takeOperator(rest));
    }
    if (!quotes_.empty())
      return false;
    endCommand();
    return true;
  }

  /// Takes the next character or two into the word, unless they end it. Returns how many.
  size_t takeWordPart(std::string_view rest) {
    const char c = rest[0];
    const char closer = quotes_.empty() ? '\0' : quotes_.back();
    size_t size = 1;
    if (c == closer) {
      quotes_.pop_back();
    } else if (closer == '\'') {
      // Nothing else is special between single quotes.
    } else if (c == '\\' || rest.starts_with(">&") || rest.starts_with("<&")) {
      size = 2;
    } else if (rest.starts_with("$(") || rest.starts_with("${")) {
      quotes_ += rest[1] == '(' ? ')' : '}';
      size = 2;
    } else if (c == '"' || c == '`' || (c == '\'' && closer != '"')) {
      quotes_ += c;
    } else if (c == '(' && closer == ')') {
      quotes_ += ')';
    } else if (closer == '\0' && contains(" \t;&|()", rest.substr(0, 1))) {
      return 0;
    }
    word_ += rest.substr(0, size);
    return size;
  }

  size_t takeOperator(std::string_view rest) {
    if (rest[0] == ' ' || rest[0] == '\t') {
      endWord();
      return 1;
    }
    const bool isAfterFailure = rest.starts_with("||");
    endCommand();
    // The body of a function may start in the next line.
    continues_ = rest.starts_with("&&") || rest[0] == '|' || rest.starts_with("()");
    isAfterFailure_ = isAfterFailure;
    if (rest.starts_with("&&") || isAfterFailure || rest.starts_with("()"))
      return 2;
    if (rest[0] == '(')
      blocks_.emplace_back(")");
    else if (rest[0] == ')')
      closeBlock(")");
    return 1;
  }

  /// In a `case`, a `)` also ends a pattern.
  void closeBlock(std::string_view closer) {
    if (!blocks_.empty() && blocks_.back() == closer)
      blocks_.pop_back();
  }

  void endWord() {
    if (word_.empty())
      return;
    const std::string word = std::exchange(word_, {});
    continues_ = false;
    noteDocument(word);
    if (words_.size() == 2 && words_[0] == "function" && word == "{")
      words_.clear();
    if (!words_.empty() || !takeKeyword(word))
      words_.push_back(word);
  }

  bool takeKeyword(std::string_view word) {
    if (isOneOf(word, {"if", "case", "{"}))
      blocks_.emplace_back(word == "if" ? "fi" : word == "case" ? "esac" : "}");
    else if (isOneOf(word, {"for", "while", "until", "select"}))
      blocks_.emplace_back("done");
    else if (isOneOf(word, {"fi", "esac", "}", "done"}))
      closeBlock(word);
    else if (!isOneOf(word, {"then", "elif", "else", "do", "!"}))
      return false;
    statement_.isSimple = false;
    return true;
  }

  /// `<<END` or `<< END` begins a here-document, and `<<<` does not.
  void noteDocument(std::string word) {
    const size_t at = word.find("<<");
    const bool opens = at < word.find_first_of("'\"`$") && !contains(word, "<<<");
    if (!opens && !awaitsDocumentEnd_)
      return;
    if (opens)
      word.erase(0, word.find_first_not_of("<-", at));
    std::erase_if(word, [](char c) { return c == '\'' || c == '"' || c == '\\'; });
    awaitsDocumentEnd_ = word.empty();
    if (!word.empty())
      documentEnds_.push_back(word);
  }

  void endCommand() {
    endWord();
    if (words_.empty())
      return;
    const std::vector<std::string> words = std::exchange(words_, {});
    const bool isAfterFailure = std::exchange(isAfterFailure_, false);
    if (commands_++ == 0)
      statement_.readsStatus = (words.size() == 1 && words[0] == "exit") ||
                               std::ranges::any_of(words, [](const auto& it) { return contains(it, "$?"); });
    // A subshell leaves the script as it was.
    if (std::ranges::count(blocks_, ")") == 0)
      noteCommand(words, isAfterFailure);
  }

  void noteCommand(std::span<const std::string> words, bool isAfterFailure) {
    statement_.setsPath |= std::ranges::any_of(words, [](const auto& it) { return it.starts_with("PATH="); });
    while (words.size() > 1 && contains(words[0], "="))
      words = words.subspan(1);
    const std::string_view name = words[0];
    const std::string_view argument = words.size() > 1 ? std::string_view(words[1]) : "";
    if (name == "exit") {
      const bool isFailure =
          isOneOf(argument, {"", "$?"}) ? isAfterFailure : argument[0] > '0' && argument[0] <= '9';
      statement_.mayPass |= !isFailure;
    }
    // With only redirections, `exec` runs nothing.
    statement_.mayPass |= name == "exec" && argument.find_first_of("<>") > 1;
    statement_.changesFolder |= isOneOf(name, {"cd", "pushd"}) && !isRoot(argument);
    statement_.setsPath |= isOneOf(name, {".", "\\.", "source", "eval", "nvm", "fnm"});
  }

  /// Git starts a hook there.
  static bool isRoot(std::string_view folder) {
    return isOneOf(folder, {"$(git rev-parse --show-toplevel)", "\"$(git rev-parse --show-toplevel)\""});
  }

  const Lines& lines_;
  ShellStatement statement_;
  size_t commands_ = 0;
  std::vector<std::string> words_;
  std::string word_;
  /// What ends each open quotation or substitution, each open block, and each here-document to come.
  std::string quotes_;
  std::vector<std::string_view> blocks_;
  std::vector<std::string> documentEnds_;
  bool awaitsDocumentEnd_ = false;
  /// The last operator needs a command after it.
  bool continues_ = false;
  bool isAfterFailure_ = false;
};

} // namespace

std::optional<std::vector<ShellStatement>> statementsOf(const Lines& lines) {
  return ShellScanner(lines).scan();
}

} // namespace durable::init
