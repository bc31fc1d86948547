#include "parsers/text.h"
#include "tools/lib/http/api.h"
#include "tools/lib/output/uri.h"
#include "tools/review/forges/forge.h"

#include <nlohmann/json.hpp>

namespace durable::review {
namespace {

using http::Api, http::Json, http::isTrueAt, http::memberAt, http::numberAt, http::textAt;

class GitLab final : public Forge {
public:
  GitLab(const Target& target, const Log& log)
      : target_(target), log_(log), api_(target.token.empty() ? std::vector<std::string>()
                                                              : std::vector{"PRIVATE-TOKEN: " + target.token},
                                         log),
        request_(concat(target.apiUrl, "/projects/", output::percentEncoded(target.repository, ""),
                        "/merge_requests/", std::to_string(target.number))) {}

  PullRequest pullRequest() override {
    const Json request = api_.get(request_);
    version_ = {{"base_sha", textAt(request, "/diff_refs/base_sha")},
                {"start_sha", textAt(request, "/diff_refs/start_sha")},
                {"head_sha", textAt(request, "/diff_refs/head_sha")}};
    const std::string head = hasDiff() ? textAt(version_, "/head_sha") : textAt(request, "/sha");
    if (head.empty())
      throw ApiError(concat(request_, " did not answer with a merge request"));
    overflows_ = textAt(request, "/changes_count").ends_with('+');
    const std::string page = textAt(request, "/web_url");
    return {textAt(version_, "/base_sha"), head,
            page.empty() ? "" : page.substr(0, page.rfind("/merge_requests/")) + "/blob"};
  }

  Diff diff() override {
    requireDiff();
    // Some versions answer 500 to a larger page.
    constexpr int filesPerPage = 30;
    Diff diff{.isCutShort = overflows_};
    for (const Json& file : api_.list(request_ + "/diffs", filesPerPage)) {
      const std::string patch = textAt(file, "/diff");
      const bool isOnlyMoved =
          isTrueAt(file, "/renamed_file") && !isTrueAt(file, "/too_large") && !isTrueAt(file, "/collapsed");
      diff.files[textAt(file, "/new_path")] = {textAt(file, "/old_path"), hunksIn(patch),
                                               patch.empty() && !isOnlyMoved};
    }
    return diff;
  }

  std::vector<Comment> ownComments() override {
    if (!account_)
      account_ = numberAt(api_.get(target_.apiUrl + "/user"), "/id");
    std::vector<Comment> own;
    for (const Json& discussion : api_.list(request_ + "/discussions")) {
      if (numberAt(discussion, "/notes/0/author/id") != *account_)
        continue;
      const Json& note = memberAt(discussion, "/notes/0");
      const bool isCurrent = textAt(note, "/position/head_sha") == textAt(version_, "/head_sha");
      const auto line = static_cast<uint32_t>(isCurrent ? numberAt(note, "/position/new_line") : 0);
      own.push_back({std::to_string(numberAt(note, "/id")), textAt(note, "/body"),
                     textAt(note, "/position/new_path"), line, line, textAt(discussion, "/id")});
    }
    return own;
  }

  void post(std::vector<Draft>& drafts) override {
    requireDiff();
    for (Draft& draft : drafts) {
      Json position = version_;
      position.update({{"position_type", "text"},
                       {"old_path", draft.oldPath},
                       {"new_path", draft.path},
                       {"new_line", draft.line.number}});
      if (!draft.line.isAdded())
        position["old_line"] = draft.line.oldNumber;
      postAlone(draft, log_, [&] {
        api_.create(request_ + "/discussions", {{"body", draft.body}, {"position", position}},
                    [&] { return hasComment(draft.body); });
      });
    }
  }

  void postSummary(const std::string& body) override {
    api_.create(request_ + "/notes", {{"body", body}}, [&] { return hasComment(body); });
  }

  void edit(const Comment& comment, const std::string& body) override {
    api_.send("PUT", concat(request_, "/notes/", comment.id), {{"body", body}});
  }

  void resolve(const Comment& comment) override {
    api_.send("PUT", concat(request_, "/discussions/", output::percentEncoded(comment.thread, "")),
              {{"resolved", true}});
  }

private:
  bool hasDiff() const { return !textAt(version_, "/head_sha").empty(); }
  void requireDiff() const {
    if (!hasDiff())
      throw ApiError("GitLab has not worked out the diff of this merge request yet");
  }

  const Target& target_;
  const Log& log_;
  Api api_;
  std::string request_;
  /// The three commits that a position refers to.
  Json version_;
  bool overflows_ = false;
  std::optional<uint64_t> account_;
};

} // namespace

std::unique_ptr<Forge> gitLab(const Target& target, const Log& log) {
  return std::make_unique<GitLab>(target, log);
}

} // namespace durable::review
