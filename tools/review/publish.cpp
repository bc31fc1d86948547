#include "tools/review/publish.h"

#include "parsers/text.h"
#include "tools/lib/output/formats.h"
#include "tools/review/comments/marker.h"
#include "tools/review/comments/summary.h"
#include "tools/review/comments/threads.h"

#include <fstream>

namespace durable::review {
namespace {

class Publisher {
public:
  Publisher(const Subject& subject, Forge& forge, const Log& log)
      : subject_(subject), forge_(forge), log_(log) {}

  /// What reviewers need most goes first, in case a rate limit ends the run.
  bool run(const Diff& shown) {
    std::vector<Comment> own;
    // Without the earlier comments, anything that is posted could be a duplicate.
    if (!attempt("nothing was posted", [&] { own = forge_.ownComments(); }))
      return false;
    ThreadPlan plan = planThreads(subject_, shown, own);
    const bool hasComments = plan.drafts.empty() ||
                             attempt("the line comments were not posted", [&] { forge_.post(plan.drafts); });
    for (size_t i = 0; i < plan.drafts.size(); ++i)
      if (plan.drafts[i].isPosted)
        plan.commented.insert(plan.drafted[i]);
    const bool hasSummary =
        attempt("the summary was not posted", [&] { putSummary(own, summaryOf(subject_, plan.commented)); });
    attempt("not all fixed threads were closed", [&] {
      for (const auto& [comment, body] : plan.resolutions) {
        // In this order, so that a later run tries again if resolving fails.
        resolve(comment);
        forge_.edit(comment, body);
      }
    });
    attempt("not all earlier comments were updated", [&] {
      for (const auto& [comment, body] : plan.edits)
        forge_.edit(comment, body);
    });
    return hasComments && hasSummary;
  }

private:
  bool attempt(std::string_view loss, const std::function<void()>& step) {
    if (isRefused_)
      return false;
    try {
      step();
      return true;
    } catch (const ApiError& error) {
      isRefused_ = error.isRefusal();
      log_.say(concat(loss,
                      isRefused_ ? concat(", since ", subject_.target.tokenVariable(),
                                          " may not write to this ", subject_.target.noun())
                                 : "",
                      ": ", error.what()));
      return false;
    }
  }

  void putSummary(const std::vector<Comment>& own, const std::string& body) {
    const auto earlier = std::ranges::find_if(own, [&](const Comment& it) {
      const std::optional<Marker> marker = markerOf(it.body);
      return marker && marker->job == subject_.job && marker->kind == Marker::Kind::Summary &&
             it.path.empty();
    });
    if (earlier == own.end())
      forge_.postSummary(body);
    else if (trim(earlier->body) != trim(body))
      forge_.edit(*earlier, body);
  }

  void resolve(const Comment& comment) {
    try {
      if (mayResolve_)
        forge_.resolve(comment);
    } catch (const ApiError& error) {
      if (!error.isRefusal())
        throw;
      mayResolve_ = false;
      log_.say(concat("fixed threads are marked but stay open, since resolving them needs ",
                      subject_.target.isGitLab() ? "the Developer role" : "`contents: write`", ": ",
                      error.what()));
    }
  }

  const Subject& subject_;
  Forge& forge_;
  const Log& log_;
  bool isRefused_ = false;
  bool mayResolve_ = true;
};

} // namespace

bool publish(const Subject& subject, const Diff& shown, Forge& forge, const Log& log) {
  return Publisher(subject, forge, log).run(shown);
}

void publishInJob(const Subject& subject, const Report& introduced, std::string_view root, bool annotates,
                  const Log& log) {
  if (annotates)
    log.printAnnotations(output::annotations(subject.change.head->analysis(), introduced.findings, root));
  const std::string& path = subject.target.stepSummary;
  if (!path.empty() &&
      !(std::ofstream(path, std::ios::app) << log.withoutToken(summaryOf(subject, {})) << std::flush))
    log.say(concat("the step summary could not be written to ", ticked(path)));
}

} // namespace durable::review
