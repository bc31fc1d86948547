#include "tools/review/comments/marker.h"

#include "parsers/text.h"

#include <array>

namespace durable::review {
namespace {

constexpr std::string_view opening = "<!-- durable-tidy v1 ";
constexpr std::array<std::string_view, 3> kindNames{"summary", "finding", "fixed"};

} // namespace

std::string Marker::line() const {
  return concat(opening, job, " ", kindNames[static_cast<size_t>(kind)],
                kind == Kind::Summary ? "" : concat(" ", rule, " ", fingerprint), " -->\n");
}

std::optional<Marker> markerOf(std::string_view body) {
  if (!body.starts_with(opening))
    return std::nullopt;
  body.remove_prefix(opening.size());
  std::vector<std::string_view> words = split(body.substr(0, body.find("-->")), ' ');
  words.resize(4);
  const auto* const kind = std::ranges::find(kindNames, words[1]);
  if (kind == kindNames.end())
    return std::nullopt;
  return Marker{std::string(words[0]), static_cast<Marker::Kind>(kind - kindNames.begin()),
                std::string(words[2]), std::string(words[3])};
}

} // namespace durable::review
