// The input is a project in the format of testdata/cases. It is lowered, traced, judged and reported.
// seeds: testdata/cases
// brief runs: 100
#include "checks/files/parallel.h"
#include "tests/support/cases.h"

#include <random>

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace durable::testing;
  const TinyProject project(filesIn({data, size}));
  // Under ASan a thread is slow to start, and this one spares all the others.
  durable::onLargeStack([&] {
    project.run({"--select", "all", "--threads", "1", "--format", size % 2 == 0 ? "text" : "json"});
  });
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t maxSize);

/// Changed bytes mostly give syntax errors, so most mutations drop or copy a whole line.
extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t maxSize, unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);
  std::string text(data, size);
  const auto anyLineStart = [&] { return text.rfind('\n', random() % size) + 1; };
  const size_t begin = anyLineStart();
  const std::string line = text.substr(begin, text.find('\n', begin) + 1 - begin);
  if (random() % 2 == 0)
    text.erase(begin, line.size());
  else
    text.insert(anyLineStart(), line);
  return text.copy(data, maxSize);
}
