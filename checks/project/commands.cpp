#include "checks/project/commands.h"

#include "checks/files/paths.h"
#include "checks/project/project_cache.h"
#include "parsers/text.h"

#include <llvm/ADT/STLExtras.h>

namespace durable {
namespace {

using Purpose = Command::Purpose;
using CommandWords = std::vector<std::string_view>;

bool isWranglerProgram(std::string_view word) {
  const std::string_view program = paths::name(word.substr(0, word.find('@', 1)));
  return isOneOf(program,
                 {"wrangler", "wrangler.js", "pywrangler", "wrangler-action", "opennextjs-cloudflare"});
}

/// A shell's, a workflow's or a template's placeholder, or a pattern.
bool isPlaceholderWord(std::string_view word) {
  return word.find_first_of("$%*<{`") != std::string_view::npos;
}

bool hasAnyOf(const CommandWords& words, std::initializer_list<std::string_view> wanted) {
  return std::ranges::any_of(words, [&](std::string_view word) { return isOneOf(word, wanted); });
}

/// Quotes only separate words, so that a command inside a string is read too. An empty string stays a word.
CommandWords looseWordsOf(std::string_view line, Command::Form form) {
  // In a shell, a backtick starts a value that is not known.
  const std::string separators = concat(" \t\r\n\"'=,;()[]\\", form == Command::Form::Shell ? "" : "`");
  CommandWords words;
  for (size_t at = 0; at < line.size();) {
    const std::string_view rest = line.substr(at);
    size_t length = rest[0] == ';' ? 1 : std::min(rest.find_first_of(separators), rest.size());
    for (const std::string_view empty : {R"("")", "''", R"(\"\")"})
      if (rest.starts_with(empty))
        length = empty.size();
    if (length > 0)
      words.push_back(rest.substr(0, length));
    at += std::max<size_t>(length, 1);
  }
  return words;
}

/// The subcommands are those of `wrangler --help` in Wrangler 4.173; `publish` is Wrangler 2's `deploy`.
Purpose purposeOf(const CommandWords& words) {
  const auto program = std::ranges::find_if(words, isWranglerProgram);
  if (program == words.end())
    return hasAnyOf(words, {"vitest", "jest", "miniflare"}) ? Purpose::Test : Purpose::Other;
  CommandWords verbs;
  for (auto word = program + 1; word != words.end(); ++word)
    if (!isOneOf(word[-1], {"--env", "-e"}))
      verbs.push_back(*word);
  if (contains(*program, "wrangler-action") || hasAnyOf(verbs, {"deploy", "publish", "upload", "preview"}))
    return hasAnyOf(words, {"--dry-run", "pages"}) ? Purpose::Other : Purpose::Deploy;
  if (hasAnyOf(verbs, {"dev"}) && !hasAnyOf(verbs, {"--remote"}))
    return Purpose::Serve;
  return hasAnyOf(verbs, {"types", "--local"}) ? Purpose::Neutral : Purpose::Other;
}

/// Whether there is a space between two words of a line, and not only quotes or a `=`.
bool isApart(std::string_view earlier, std::string_view later) {
  return std::any_of(earlier.data() + earlier.size(), later.data(),
                     [](char c) { return c == ' ' || c == '\t'; });
}

bool takesValue(std::string_view word) {
  return word.starts_with('-') && !word.starts_with("--no-") &&
         !isOneOf(word, {"--", "--minify", "--keep-vars", "--upload-source-maps", "--latest", "--strict"});
}

/// The words after the flags. A short flag with a placeholder counts only where Wrangler may get it.
CommandWords valuesOf(const Command& command, std::initializer_list<std::string_view> flags) {
  const CommandWords& words = command.words;
  const bool mayBeForWrangler = command.runsWrangler() || std::ranges::any_of(words, [](std::string_view it) {
                                  return contains(it, "deploy") || contains(it, "release");
                                });
  CommandWords values;
  for (size_t i = 0; i < words.size(); ++i) {
    if (!isOneOf(words[i], flags))
      continue;
    const bool isKnown =
        command.form != Command::Form::Code && i + 1 < words.size() && !isPlaceholderWord(words[i + 1]);
    if (isKnown)
      values.push_back(words[i + 1]);
    else if (words[i].size() > 2 || mayBeForWrangler || command.form == Command::Form::Code)
      values.push_back(Command::anything);
  }
  // `wrangler deploy "$@"` and `wrangler deploy $FLAGS` may be given any flag.
  const auto program = std::ranges::find_if(words, isWranglerProgram);
  for (auto word = program; word != words.end(); ++word)
    if (word != program && word->starts_with('$') && !takesValue(word[-1]) && isApart(word[-1], *word))
      values.push_back(Command::anything);
  return values;
}

class CommandReader {
public:
  CommandReader(const SourceFile& file, std::string_view package) : file_(file), package_(package) {
    const std::string_view name = paths::name(file.path());
    const std::string_view text = file.text();
    if (ir::isScriptPath(name) || name.ends_with(".py"))
      form_ = Command::Form::Code;
    else if (name.ends_with(".md") || config::isWranglerConfigName(name))
      form_ = Command::Form::Prose;
    isOfTestRunner_ =
        form_ == Command::Form::Code &&
        (name.starts_with("vitest.") || (contains(text, "@cloudflare/vitest") && !name.starts_with("vite.")));
    isInertProgram_ = form_ == Command::Form::Code && !contains(text, "deploy") &&
                      !contains(text, "publish") && !contains(text, "upload");
  }

  std::vector<Command> read() && {
    if (paths::name(file_.path()) == "package.json") {
      const config::Document manifest = config::readJson(file_);
      for (const config::Value& script : manifest.root["scripts"].items)
        if (script.span.end - script.span.begin > 2)
          addLine({script.span.begin + 1, script.span.end - 1});
      return std::move(commands_);
    }
    const std::string_view text = file_.text();
    for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
      end = std::min(text.find('\n', begin), text.size());
      for (size_t from = begin; end < text.size() && trim(text.substr(from, end - from)).ends_with('\\');) {
        from = end + 1;
        end = std::min(text.find('\n', from), text.size());
      }
      addLine({static_cast<uint32_t>(begin), static_cast<uint32_t>(end)});
    }
    return std::move(commands_);
  }

private:
  void addLine(Span span) {
    // Each command looks at its line again, which in a bundle may be the whole file.
    constexpr uint32_t longest = 4096;
    for (; span.end - span.begin > longest; span.begin += longest)
      addLine({span.begin, span.begin + longest});
    const std::string_view line = trim(file_.text(span));
    const bool isComment = line.starts_with('#') || line.starts_with("//") || line.starts_with('*');
    const Command::Form form = isComment || line.starts_with("echo ") ? Command::Form::Prose : form_;
    CommandWords words;
    for (const std::string_view word : looseWordsOf(line, form)) {
      const bool isSeparator = isOneOf(word, {"&&", "||", "|", "&", ";"});
      if (isSeparator || (isWranglerProgram(word) && std::ranges::any_of(words, isWranglerProgram)))
        add(span, form, std::exchange(words, {}));
      if (!isSeparator)
        words.push_back(word);
    }
    add(span, form, std::move(words));
  }

  void add(Span span, Command::Form form, CommandWords words) {
    Purpose purpose = purposeOf(words);
    // Prose and programs can show that something is deployed, but not that it is only run locally.
    if (form == Command::Form::Prose && purpose != Purpose::Deploy)
      return;
    if (form == Command::Form::Code)
      purpose = isOfTestRunner_             ? Purpose::Test
                : purpose == Purpose::Serve ? Purpose::Neutral
                                            : Purpose::Other;
    // All that matters of a program that deploys nothing is which configs it names.
    if (isInertProgram_)
      std::erase_if(words, [](std::string_view word) { return word.starts_with('-'); });
    if (!words.empty() && purpose != Purpose::Neutral)
      commands_.push_back({{&file_, span}, package_, form, purpose, std::move(words)});
  }

  const SourceFile& file_;
  std::string_view package_;
  Command::Form form_ = Command::Form::Shell;
  bool isOfTestRunner_ = false;
  bool isInertProgram_ = false;
  std::vector<Command> commands_;
};

/// The inventory skips hidden folders, where the forges and CI services keep their workflows.
void addWorkflows(const Files& files, const std::string& folder, int depth, std::vector<std::string>& paths) {
  std::string error;
  for (Files::Entry& entry :
       files.isFolder(folder) ? files.list(folder, error) : std::vector<Files::Entry>()) {
    const std::string_view name = paths::name(entry.path);
    if (entry.isFolder && depth > 0 && name != "node_modules")
      addWorkflows(files, entry.path, depth - 1, paths);
    else if (!entry.isFolder && (isCommandFileName(name) || ir::isScriptPath(name)))
      paths.push_back(std::move(entry.path));
  }
}

} // namespace

bool Command::runsWrangler() const {
  return std::ranges::any_of(words, isWranglerProgram);
}

bool Command::mayReach(std::string_view folder) const {
  return paths::isWithin(folder, package) || paths::isWithin(package, folder) ||
         containsName(at.file->text(at.span), paths::name(folder));
}

bool Command::changesFolder() const {
  return hasAnyOf(looseWordsOf(at.file->text(at.span), form), {"cd", "--cwd", "--filter", "-F", "--dir", "-C",
                                                               "--prefix", "--workspace", "-w", "workspace"});
}

std::vector<std::string_view> Command::configs() const {
  return valuesOf(*this, {"--config", "-c"});
}

std::vector<std::string_view> Command::environments() const {
  // `environment` is an input of wrangler-action. Vite builds for the environment in the variable.
  if (words[0] == "environment:" && contains(at.file->text(), "wrangler-action"))
    return valuesOf(*this, {"environment:"});
  return valuesOf(*this, {"--env", "-e", "CLOUDFLARE_ENV", "CLOUDFLARE_ENV:"});
}

std::string_view packageFolderOf(const Project& project, std::string_view path) {
  const std::string_view root = project.rootOf(path);
  for (auto folder = paths::parent(path); folder.size() > root.size(); folder = paths::parent(folder))
    if (std::ranges::binary_search(project.inventory().manifests, paths::join(folder, "package.json")))
      return folder;
  return root;
}

std::vector<const SourceFile*> readCommandFiles(const Project& project) {
  const Inventory& inventory = project.inventory();
  std::vector<std::string> paths = inventory.manifests;
  llvm::append_range(paths, inventory.commandFiles);
  llvm::append_range(paths, inventory.wranglerConfigs);
  for (const Clues& script : project.cache().clues(project.options().threads))
    if (script.mentionsDeployTool)
      paths.push_back(script.path);
  constexpr int deepest = 3;
  for (const std::string& root : project.options().roots)
    for (const char* folder :
         {".github", ".gitlab", ".forgejo", ".gitea", ".circleci", ".buildkite", ".woodpecker", ".ci"})
      addWorkflows(project.files(), paths::join(root, folder), deepest, paths);
  std::vector<const SourceFile*> files;
  files.reserve(paths.size());
  for (const std::string& path : paths)
    files.push_back(project.files().read(path).file.get());
  return files;
}

std::vector<Command> commandsIn(const Project& project, const SourceFile& file) {
  // Most files are data, or have other work.
  const bool mayMatter = std::ranges::any_of(std::array{"wrangler", "deploy", "--env", "CLOUDFLARE_ENV"},
                                             [&](const char* word) { return contains(file.text(), word); });
  return mayMatter ? CommandReader(file, packageFolderOf(project, file.path())).read()
                   : std::vector<Command>();
}

} // namespace durable
