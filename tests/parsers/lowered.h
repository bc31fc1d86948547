#pragma once

#include "parsers/script/ir.h"

namespace durable::ir {

std::unique_ptr<Module> lowered(const std::string& text, const std::string& path = "a.ts");
/// The code in prefix notation, which leaves no doubt about grouping.
std::string shape(const Node& node);
std::string shapeOf(const std::string& expression, const std::string& path = "a.ts");
std::vector<std::string> callsIn(const Module& module);
/// Expects each script to have no syntax error, and `g()` as its only call.
void expectRead(std::initializer_list<std::string> scripts, const std::string& path = "a.ts");

} // namespace durable::ir
