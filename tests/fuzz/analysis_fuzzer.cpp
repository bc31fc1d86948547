// The input is a project in the format of testdata/cases. It is lowered, traced, judged and reported.
// seeds: testdata/cases
#include "tests/support/cases.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace durable::testing;
  const TinyProject project(filesIn({data, size}));
  project.run({"--select", "all", "--threads", "1", "--format", size % 2 == 0 ? "text" : "json"});
  return 0;
}
