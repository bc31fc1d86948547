#include "tools/review/changes/revision.h"

#include "checks/files/paths.h"
#include "rules/rules.h"

namespace durable::review {

Revision::Revision(const git::Repository& repository, std::string commit, Request request)
    : root_(repository.root()), commit_(std::move(commit)), files_(repository.commit(commit_)),
      analysis_(*files_, std::move(request), rules::all()), report_(analysis_.check()) {}

std::string Revision::pathOf(std::string_view absolute) const {
  return paths::relative(absolute, root_);
}

std::string abbreviated(std::string_view commit) {
  constexpr size_t digits = 7;
  return std::string(commit.substr(0, digits));
}

} // namespace durable::review
