#include "tools/lib/output/blocks.h"

#include "parsers/text.h"
#include "tools/lib/output/formats.h"

namespace durable::output {

void Page::heading(size_t depth, std::string text) {
  blocks.push_back({Block::Kind::Heading, std::move(text), depth});
}

void Page::paragraph(std::string text) {
  blocks.push_back({Block::Kind::Paragraph, std::move(text)});
}

void Page::item(std::string text, size_t depth) {
  blocks.push_back({Block::Kind::Item, std::move(text), depth});
}

void Page::table(Block::Rows rows) {
  blocks.push_back({.kind = Block::Kind::Table, .rows = std::move(rows)});
}

std::string Page::place(Location at) const {
  return ticked(placeOf(analysis, at));
}

std::string Page::places(const std::vector<Location>& all, size_t most) const {
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(all.size(), most); ++i)
    shown.push_back(place(all[i]));
  if (all.size() > most)
    shown.push_back(std::to_string(all.size() - most) + " more");
  return listed(shown);
}

std::string tickedList(std::vector<std::string> names) {
  for (std::string& name : names)
    name = ticked(name);
  return listed(names);
}

} // namespace durable::output
