#pragma once

#include "checks/report/finding.h"

namespace clang {
class SourceManager;
namespace tidy {
class ClangTidyContext;
} // namespace tidy
} // namespace clang

namespace durable::tidy {

/// The name of the check that stands for a rule.
std::string checkName(std::string_view rule);

/// Hands findings to clang-tidy, with their evidence, help and fix.
void emit(const std::vector<Finding>& findings, clang::tidy::ClangTidyContext& context,
          clang::SourceManager& sources);

} // namespace durable::tidy
