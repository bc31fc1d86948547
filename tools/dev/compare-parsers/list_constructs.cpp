// Reads paths from standard input, one a line. For each it prints a line that lists the calls, awaits,
// tagged templates, operators and syntax errors of the lowered form, as "KIND:BEGIN:END" in bytes.
#include "parsers/script/ir.h"

#include <fstream>
#include <iostream>
#include <sstream>

namespace {

using namespace durable;

void print(std::string_view kind, Span span) {
  std::cout << kind << ':' << span.begin << ':' << span.end << ' ';
}

void printConstruct(const ir::Node& node) {
  // Lowering gives a class with no base an empty `super()`, which is not in the source.
  if (node.kind == ir::Kind::Call && node.span.begin != node.span.end)
    print("call", node.span);
  else if (node.kind == ir::Kind::New)
    print("new", node.span);
  else if (node.kind == ir::Kind::Await)
    print("await", node.span);
  else if (node.kind == ir::Kind::TaggedTemplate)
    print("tag", node.span);
  else if (node.kind == ir::Kind::Binary || node.kind == ir::Kind::Logical)
    print("operator", node.span);
}

} // namespace

int main() {
  for (std::string path; std::getline(std::cin, path);) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    const auto module = ir::lower(std::make_shared<SourceFile>(path, text.str()));
    ir::walk(module->body, printConstruct);
    for (const Problem& problem : module->problems)
      print("error", problem.span);
    std::cout << '\n';
  }
}
