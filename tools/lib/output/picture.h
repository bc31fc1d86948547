#pragma once

#include "tools/lib/output/graph.h"

namespace durable::output {

/// A part of the wake graph as boxes and arrows, in no particular syntax.
struct Picture {
  using Lines = std::vector<std::string>;

  struct Box {
    Lines label;
    /// The class whose frame it is in, if any.
    const DurableClass* frame = nullptr;
  };
  /// All the edges from one box to another, since Mermaid 11 draws only one of a box's arrows to itself.
  struct Arrow {
    size_t from;
    size_t to;
    Lines label;
    bool isLoop = false;
    bool isStartUp = false;
  };

  std::vector<Box> boxes;
  std::vector<Arrow> arrows;
};

Picture pictureOf(const Analysis& analysis, const WakeGraph& graph, const GraphPart& part);

} // namespace durable::output
