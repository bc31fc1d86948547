// The input is read as a script in one of the languages. Every place that comes back must be in the text.
// seeds: testdata/demo/src
#include "parsers/script/ir.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace durable;
  const std::array names{"a.js", "a.ts", "a.tsx"};
  const auto module =
      ir::lower(std::make_shared<SourceFile>(names[size % names.size()], std::string(data, size)));
  ir::walk(module->body, [&](const ir::Node& node) {
    if (node.span.begin > node.span.end || node.span.end > size)
      std::abort();
  });
  return 0;
}
