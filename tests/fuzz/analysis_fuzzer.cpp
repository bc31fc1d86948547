// The input is a project in the format of testdata/cases. It is lowered, traced, judged and reported. One
// with `before/` files is judged as a change, as `--since` does.
//
// seeds: testdata/cases
// brief runs: 100
#include "checks/files/parallel.h"
#include "checks/run/comparison.h"
#include "parsers/text.h"
#include "tests/support/cases.h"
#include "tools/lib/output/formats.h"

#include <random>

namespace {

using namespace durable;

void judge(testing::TinyProject& project, std::string_view format) {
  const Analysis& analysis = project.analyse({.selection = {.select = {{"all"}}}, .threads = 1});
  Report report = analysis.check();
  if (const std::shared_ptr<Base>& base = analysis.request().base)
    keepFindingsOfChange(analysis, report, base->changed, Severity::Note);
  output::render(format, analysis, report, {});
}

/// The line around an offset, with its end.
std::string_view lineAt(std::string_view text, size_t offset) {
  const std::string_view rest = text.substr(text.substr(0, offset).rfind('\n') + 1);
  return rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
}

/// The name, keyword or number around an offset. It may be empty.
std::string_view wordAt(std::string_view text, size_t offset) {
  while (offset > 0 && isNameCharacter(text[offset - 1]))
    --offset;
  text.remove_prefix(offset);
  return text.substr(0, std::ranges::find_if_not(text, isNameCharacter) - text.begin());
}

/// `part` lies in `text`.
std::string replacing(std::string_view text, std::string_view part, std::string_view other) {
  const size_t begin = part.data() - text.data();
  return concat(text.substr(0, begin), other, text.substr(begin + part.size()));
}

/// Copies the file around an offset to the base, so that later mutations of either copy make a change.
std::string withBaseFile(std::string_view text, size_t offset) {
  const size_t header = text.rfind("\n-- ", offset);
  const std::string_view rest = header == std::string_view::npos ? "" : text.substr(header + 4);
  return concat(text, "\n-- ", testing::beforePrefix, rest.substr(0, rest.find("\n-- ")), "\n");
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  testing::TinyProject project(testing::filesIn({data, size}));
  // Under ASan a thread is slow to start, and this one spares all the others.
  onLargeStack([&] {
    try {
      judge(project, size % 2 == 0 ? "text" : "json");
    } catch (const UsageError&) {
      return;
    }
  });
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t maxSize);

/// Changed bytes mostly give syntax errors, so most mutations work on whole lines and words.
extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t maxSize, unsigned seed) {
  std::minstd_rand random(seed);
  const unsigned choice = random() % 16;
  if (size == 0 || choice < 3)
    return LLVMFuzzerMutate(data, size, maxSize);
  const std::string_view text(data, size);
  const size_t here = random() % size;
  const size_t there = random() % size;
  const std::string mutated = choice < 7 ? replacing(text, lineAt(text, here), "")
                              : choice < 11
                                  ? replacing(text, lineAt(text, here).substr(0, 0), lineAt(text, there))
                              : choice < 15 ? replacing(text, wordAt(text, here), wordAt(text, there))
                                            : withBaseFile(text, here);
  return mutated.copy(data, maxSize);
}

/// Takes a line of one input into another.
extern "C" size_t LLVMFuzzerCustomCrossOver(const char* data, size_t size, const char* other,
                                            size_t otherSize, char* out, size_t maxSize, unsigned seed) {
  if (size == 0 || otherSize == 0)
    return 0;
  std::minstd_rand random(seed);
  const std::string_view text(data, size);
  const std::string_view line = lineAt({other, otherSize}, random() % otherSize);
  return replacing(text, lineAt(text, random() % size).substr(0, 0), line).copy(out, maxSize);
}
