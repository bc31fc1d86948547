#include "parsers/text.h"
#include "tools/lib/output/picture.h"
#include "tools/lib/output/terminal.h"

#include <llvm/ADT/StringExtras.h>
#include <map>

namespace durable::output {
namespace {

constexpr std::string_view loopColour = "#d1242f";
// Source: the defaults of `maxEdges` and `maxTextSize` in Mermaid 11 are 500 and 50,000.
constexpr size_t mostMermaidArrows = 400;
constexpr size_t mostMermaidBytes = 45'000;

using Arrows = std::span<const Picture::Arrow>;

std::string mermaidText(const Picture::Lines& lines) {
  std::string text;
  for (const std::string& line : lines) {
    text += text.empty() ? "" : "<br>";
    for (const char c : printable(line))
      text +=
          contains("\"#$%&*;<>@[\\]`{|}~", {&c, 1}) ? concat("#", std::to_string(c), ";") : std::string(1, c);
  }
  return concat("\"", text, "\"");
}

/// Mermaid cuts off the label of a box's arrow to itself where it is wider than the box. A number
/// keeps its unit.
Picture::Lines narrowed(const Picture::Lines& lines) {
  constexpr size_t width = 18;
  Picture::Lines narrow;
  for (const std::string& line : lines) {
    narrow.emplace_back();
    for (const std::string_view word : split(line, ' '))
      if (narrow.back().empty() || narrow.back().size() + word.size() < width ||
          llvm::isDigit(narrow.back().back()))
        narrow.back() += concat(narrow.back().empty() ? "" : " ", word);
      else
        narrow.emplace_back(word);
  }
  return narrow;
}

std::string dotText(const Picture::Lines& lines) {
  std::string text;
  for (const std::string& line : lines) {
    text += text.empty() ? "" : "\\n";
    for (const char c : printable(line))
      text += c == '&' ? "&amp;" : concat(c == '"' || c == '\\' ? "\\" : "", std::string(1, c));
  }
  return concat("\"", text, "\"");
}

std::string idOf(size_t box) {
  return concat("n", std::to_string(box));
}

/// The boxes at the ends of the arrows, by frame, in the order that they are first met.
std::vector<std::pair<const DurableClass*, std::vector<size_t>>> boxesByFrame(const Picture& picture,
                                                                              Arrows arrows) {
  std::set<size_t> ends;
  for (const Picture::Arrow& arrow : arrows)
    ends.insert({arrow.from, arrow.to});
  std::vector<std::pair<const DurableClass*, std::vector<size_t>>> groups;
  std::map<const DurableClass*, size_t> positions;
  for (const size_t box : ends) {
    const auto [entry, isNew] = positions.try_emplace(picture.boxes[box].frame, groups.size());
    if (isNew)
      groups.emplace_back(entry->first, std::vector<size_t>());
    groups[entry->second].second.push_back(box);
  }
  return groups;
}

std::string flowchart(const Picture& picture, Arrows arrows) {
  std::string out = "flowchart LR\n";
  for (const auto& [frame, boxes] : boxesByFrame(picture, arrows)) {
    if (frame)
      out += concat("  subgraph c", std::to_string(boxes[0]), "[", mermaidText({frame->name()}), "]\n");
    for (const size_t box : boxes)
      out += concat(frame ? "    " : "  ", idOf(box), "[", mermaidText(picture.boxes[box].label), "]\n");
    out += frame ? "  end\n" : "";
  }
  if (const size_t left = picture.arrows.size() - arrows.size(); left > 0)
    out += concat(
        "  rest[",
        mermaidText({concat("Too large for Mermaid: ", counted(left, "arrow is", "arrows are"), " left out."),
                     "Try --class, --loops or --format dot."}),
        "]\n");
  std::string looping;
  for (size_t i = 0; i < arrows.size(); ++i) {
    const Picture::Arrow& arrow = arrows[i];
    const bool isNarrow = arrow.from == arrow.to && !picture.boxes[arrow.from].frame;
    out += concat("  ", idOf(arrow.from),
                  arrow.isLoop      ? " ==>|"
                  : arrow.isStartUp ? " -.->|"
                                    : " -->|",
                  mermaidText(isNarrow ? narrowed(arrow.label) : arrow.label), "| ", idOf(arrow.to), "\n");
    if (arrow.isLoop)
      looping += concat(looping.empty() ? "" : ",", std::to_string(i));
  }
  return looping.empty()
             ? out
             : concat(out, "  linkStyle ", looping, " stroke:", loopColour, ",stroke-width:3px\n");
}

} // namespace

std::string mermaid(const Analysis& analysis, const WakeGraph& graph, const GraphPart& part) {
  Picture picture = pictureOf(analysis, graph, part);
  std::ranges::stable_sort(picture.arrows, std::greater(), &Picture::Arrow::isLoop);
  for (size_t count = std::min(picture.arrows.size(), mostMermaidArrows);; count = count * 9 / 10)
    if (std::string text = flowchart(picture, Arrows(picture.arrows).first(count));
        text.size() <= mostMermaidBytes)
      return text;
}

std::string dot(const Analysis& analysis, const WakeGraph& graph, const GraphPart& part) {
  const Picture picture = pictureOf(analysis, graph, part);
  std::string out = concat("digraph ", dotText({part.title}), " {\n  rankdir=LR;\n  node [shape=box];\n");
  for (const auto& [frame, boxes] : boxesByFrame(picture, picture.arrows)) {
    if (frame)
      out += concat("  subgraph cluster_", std::to_string(boxes[0]),
                    " {\n    label=", dotText({frame->name()}), ";\n");
    for (const size_t box : boxes)
      out += concat(frame ? "    " : "  ", idOf(box), " [label=", dotText(picture.boxes[box].label), "];\n");
    out += frame ? "  }\n" : "";
  }
  for (const Picture::Arrow& arrow : picture.arrows)
    out += concat("  ", idOf(arrow.from), " -> ", idOf(arrow.to), " [label=", dotText(arrow.label),
                  arrow.isStartUp ? ", style=dashed" : "",
                  arrow.isLoop ? concat(", color=\"", loopColour, "\", penwidth=3") : "", "];\n");
  return out + "}\n";
}

} // namespace durable::output
