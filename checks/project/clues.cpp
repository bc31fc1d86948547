#include "checks/project/clues.h"

#include "checks/files/cache/store.h"
#include "checks/platform/frameworks.h"
#include "checks/platform/packages.h"
#include "parsers/text.h"

namespace durable {
namespace {

constexpr size_t none = std::string_view::npos;

std::string_view nameAt(std::string_view text, size_t at) {
  size_t end = at;
  while (end < text.size() && isNameCharacter(text[end]))
    ++end;
  return text.substr(std::min(at, text.size()), end - at);
}

/// The offsets of `class` where it starts a declaration or an expression, rather than prose or markup.
std::vector<size_t> classKeywords(std::string_view text) {
  std::vector<size_t> found;
  for (size_t at = findName(text, "class"); at != none; at = findName(text, "class", at + 1)) {
    const size_t name = text.find_first_not_of(" \t\r\n", at + 5);
    const std::string_view word = name == none ? "" : nameAt(text, name);
    const size_t next = name == none ? none : text.find_first_not_of(" \t\r\n", name + word.size());
    if (next != none && (word == "extends" || text[next] == '{' || text[next] == '<' || text[next] == '/' ||
                         isOneOf(nameAt(text, next), {"extends", "implements"})))
      found.push_back(at);
  }
  return found;
}

void addExtendedNames(std::string_view text, size_t classAt, std::vector<std::string>& names) {
  constexpr size_t longestHeading = 2000;
  const std::string_view rest = text.substr(classAt, longestHeading);
  const std::string_view heading =
      rest.substr(0, std::min(findText(rest, "{\n"), findName(rest, "class", 1)));
  for (size_t at = findName(heading, "extends"); at != none; at = findName(heading, "extends", at + 1))
    // Takes in `ns.Base` and `mixin(Base)`.
    for (size_t from = heading.find_first_not_of(" \t\r\n", at + 7); from < heading.size();) {
      const std::string_view name = nameAt(heading, from);
      if (!name.empty())
        names.emplace_back(name);
      from += name.size();
      if (from >= heading.size() || (heading[from] != '.' && heading[from] != '('))
        break;
      ++from;
    }
}

void keepDistinct(std::vector<std::string>& names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

void addImportedNames(std::string_view text, std::vector<std::string>& names) {
  keepDistinct(names);
  const auto count = std::ssize(names);
  for (size_t end = findText(text, " as "); end != none; end = findText(text, " as ", end + 1)) {
    size_t begin = end;
    while (begin > 0 && isNameCharacter(text[begin - 1]))
      --begin;
    if (begin != end && std::binary_search(names.begin(), names.begin() + count, nameAt(text, end + 4)))
      names.emplace_back(text.substr(begin, end - begin));
  }
}

/// Whether the name may be that of a method, as against a call inside an expression.
bool mayDefineMethod(std::string_view text, std::string_view name) {
  for (size_t at = findName(text, name); at != none; at = findName(text, name, at + 1)) {
    const std::string_view before = text.substr(0, text.substr(0, at).find_last_not_of(" \t") + 1);
    if (before.ends_with("async") || before.ends_with("public") || before.ends_with('\n') ||
        before.ends_with('}') || before.ends_with('{') || before.ends_with(';'))
      return true;
  }
  return false;
}

/// A class with no base may call its state anything, and may leave all use of it to another file.
bool mayDefinePlainObject(std::string_view text) {
  return contains(text, "constructor") &&
         (std::ranges::any_of(std::array{"fetch", "alarm", "webSocketMessage"},
                              [&](const char* name) { return mayDefineMethod(text, name); }) ||
          std::ranges::any_of(
              std::array{"setAlarm", ".waitUntil", "storage.put", "storage.sql", "storage.kv"},
              [&](const char* use) { return contains(text, use); }));
}

bool mayOutlastAnswer(std::string_view text) {
  for (size_t at = findName(text, "waitUntil"); at != none; at = findName(text, "waitUntil", at + 1))
    if (const std::string_view before = text.substr(0, at);
        !before.ends_with("state.") &&
        (!before.ends_with("this.ctx.") || containsName(text, "WorkerEntrypoint")))
      return true;
  return contains(text, "capnweb") && containsName(text, "RpcTarget");
}

bool importsFramework(std::string_view text) {
  static const std::vector<std::string_view> specifiers = frameworkSpecifiers();
  return std::ranges::any_of(specifiers, [&](std::string_view specifier) {
    return contains(text, concat("\"", specifier, "\"")) || contains(text, concat("'", specifier, "'"));
  });
}

/// Whether it may choose which objects there are, by routing requests or by making ids or stubs.
bool mayNameObjects(std::string_view text) {
  return std::ranges::any_of(std::array{"FromName", "ByName", "newUniqueId", "getContainer", "getSandbox"},
                             [&](const char* word) { return contains(text, word); }) ||
         routesByUrl(text);
}

Clues cluesIn(std::string_view text) {
  Clues clues;
  clues.hasSuppressions =
      contains(text, "durable-") && (contains(text, "durable-tidy-disable") || contains(text, "(durable-"));
  clues.mayOutlastAnswer = mayOutlastAnswer(text);
  clues.mayNameObjects = mayNameObjects(text);
  clues.mentionsDeployTool = contains(text, "wrangler") || contains(text, "@pulumi/cloudflare");
  for (size_t at = findName(text, "new"); at != none; at = findName(text, "new", at + 1))
    if (const std::string_view name = nameAt(text, at + 4); !name.empty())
      clues.instantiated.emplace_back(name);
  keepDistinct(clues.instantiated);
  const std::vector<size_t> classes = classKeywords(text);
  if (classes.empty())
    return clues;
  for (const size_t at : classes) {
    clues.declared.emplace_back(nameAt(text, text.find_first_not_of(" \t\r\n", at + 5)));
    addExtendedNames(text, at, clues.extended);
  }
  addImportedNames(text, clues.extended);
  const bool usesState = contains(text, "ctx.storage") || contains(text, "state.storage") ||
                         contains(text, "ctx.waitUntil") || contains(text, "state.waitUntil") ||
                         containsName(text, "DurableObjectState") || mayDefinePlainObject(text);
  clues.mayDefineObject = usesState || (!clues.extended.empty() &&
                                        (containsName(text, "DurableObject") || importsFramework(text)));
  return clues;
}

} // namespace

DURABLE_FIELDS(Clues, path, error, mayDefineObject, mayOutlastAnswer, hasSuppressions, mayNameObjects,
               mentionsDeployTool, declared, extended, instantiated)

bool routesByUrl(std::string_view text) {
  return std::ranges::any_of(urlRouters, [&](std::string_view name) { return contains(text, name); });
}

Clues searchForClues(const Files& files, const std::string& path, cache::Store* store) {
  Clues clues;
  const auto recall = [&](cache::Digest digest) {
    return store->find(cache::digestOf("clues", digest), [&](std::string_view bytes) {
      clues = cache::Reader{bytes}.take<Clues>();
      return true;
    });
  };
  if (const auto saved = store ? files.savedDigest(path) : std::nullopt; !saved || !recall(*saved)) {
    const Files::Contents contents = files.peek(path);
    if (!store || !recall(contents.digest)) {
      clues = cluesIn(contents.file->text());
      clues.error = contents.error;
      if (store)
        store->add(cache::digestOf("clues", contents.digest), cache::bytesOf(clues));
    }
  }
  clues.path = path;
  return clues;
}

} // namespace durable
