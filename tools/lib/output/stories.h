#pragma once

#include "checks/run/analysis.h"
#include "tools/lib/output/terminal.h"

#include <map>

namespace durable::output {

/// Draws the evidence of findings, and refers to steps that it has drawn before instead of repeating them.
class StoryTeller {
public:
  StoryTeller(const Analysis& analysis, Painter paint) : analysis_(analysis), paint_(paint) {}

  /// Ask in the reverse of the order of printing, so that the last finding on screen is whole.
  std::string tell(const Finding& finding, size_t gutterWidth);

private:
  /// How many steps from `first` on have been drawn for one other finding, and for which.
  std::pair<size_t, const Finding*> sharedRun(const Finding& finding, size_t first) const;

  const Analysis& analysis_;
  Painter paint_;
  std::map<std::pair<Location, std::string_view>, const Finding*> drawn_;
};

std::string gutter(size_t width, std::string_view mark, Painter paint);

} // namespace durable::output
