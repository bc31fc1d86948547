// The input is a project in the format of testdata/cases. It is lowered, traced, judged and reported.
// seeds: testdata/cases
#include "checks/project/parallel.h"
#include "tests/support/cases.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace durable::testing;
  const TinyProject project(filesIn({data, size}));
  // Under ASan a thread is slow to start, and this one spares all the others.
  durable::inParallel(1, 1, [&](size_t) {
    project.run({"--select", "all", "--threads", "1", "--format", size % 2 == 0 ? "text" : "json"});
  });
  return 0;
}
