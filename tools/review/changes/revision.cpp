#include "tools/review/changes/revision.h"

#include "checks/files/paths.h"

namespace durable::review {

Revision::Revision(std::string root, std::string commit, const Analysis& analysis)
    : root_(std::move(root)), commit_(std::move(commit)), analysis_(analysis), report_(analysis.check()) {}

std::string Revision::pathOf(std::string_view absolute) const {
  return paths::relative(absolute, root_);
}

std::string abbreviated(std::string_view commit) {
  constexpr size_t digits = 7;
  return std::string(commit.substr(0, digits));
}

} // namespace durable::review
