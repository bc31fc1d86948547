#include "parsers/text.h"
#include "tools/lib/output/terminal.h"
#include "tools/review/forges/forge.h"

namespace durable::review {
namespace {

class DryRun final : public Forge {
public:
  DryRun(std::unique_ptr<Forge> real, const Log& log) : real_(std::move(real)), log_(log) {}

  PullRequest pullRequest() override { return real_ ? real_->pullRequest() : PullRequest(); }
  Diff diff() override { return real_ ? real_->diff() : Diff(); }
  std::vector<Comment> ownComments() override {
    return real_ ? real_->ownComments() : std::vector<Comment>();
  }

  void post(std::vector<Draft>& drafts) override {
    for (Draft& draft : drafts) {
      show(concat("comment on ", draft.path, ":", std::to_string(draft.line.number)), draft.body);
      draft.isPosted = true;
    }
  }
  void postSummary(const std::string& body) override { show("post the summary", body); }
  void edit(const Comment& comment, const std::string& body) override {
    show(concat("edit comment ", comment.id), body);
  }
  void resolve(const Comment& comment) override {
    show(concat("resolve the thread of comment ", comment.id), "");
  }

private:
  void show(std::string_view action, std::string_view body) const {
    log_.print(concat("\n=== Would ", output::printable(action), "\n", body));
  }

  std::unique_ptr<Forge> real_;
  const Log& log_;
};

} // namespace

std::unique_ptr<Forge> dryRun(std::unique_ptr<Forge> real, const Log& log) {
  return std::make_unique<DryRun>(std::move(real), log);
}

} // namespace durable::review
