#include "parsers/text.h"
#include "tools/lib/http/api.h"
#include "tools/lib/output/uri.h"
#include "tools/review/forges/forge.h"

#include <nlohmann/json.hpp>

namespace durable::review {
namespace {

using http::Api, http::Json, http::isTrueAt, http::memberAt, http::numberAt, http::textAt;

constexpr const char* threadsQuery =
    R"(query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { id isResolved comments(first: 1) { nodes { id } } }
    }
  } }
})";
constexpr const char* resolveMutation =
    "mutation($threadId: ID!) { resolveReviewThread(input: {threadId: $threadId}) { thread { id } } }";

std::vector<std::string> headersFor(const Target& target) {
  std::vector<std::string> headers{"Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28"};
  if (!target.token.empty())
    headers.push_back("Authorization: Bearer " + target.token);
  return headers;
}

Json toJson(const Draft& draft) {
  Json comment{{"path", draft.path}, {"body", draft.body}, {"line", draft.lastLine}, {"side", "RIGHT"}};
  if (draft.firstLine < draft.lastLine)
    comment.update({{"start_line", draft.firstLine}, {"start_side", "RIGHT"}});
  return comment;
}

class GitHub final : public Forge {
public:
  GitHub(const Target& target, const Log& log)
      : target_(target), log_(log), api_(headersFor(target), log),
        repository_(concat(target.apiUrl, "/repos/", output::percentEncoded(target.repository))),
        pull_(concat(repository_, "/pulls/", std::to_string(target.number))),
        conversation_(concat(repository_, "/issues/", std::to_string(target.number), "/comments")) {}

  PullRequest pullRequest() override {
    const Json pull = api_.get(pull_);
    head_ = textAt(pull, "/head/sha");
    if (head_.empty())
      throw ApiError(concat(pull_, " did not answer with a pull request"));
    const std::string page = textAt(pull, "/base/repo/html_url");
    return {textAt(pull, "/base/sha"), head_, page.empty() ? "" : page + "/blob"};
  }

  Diff diff() override {
    constexpr size_t mostListed = 3000;
    Diff diff;
    for (const Json& file : api_.list(pull_ + "/files")) {
      const std::string path = textAt(file, "/filename");
      const std::string patch = textAt(file, "/patch");
      const std::string oldPath = textAt(file, "/previous_filename");
      const bool isOnlyMoved = !oldPath.empty() && numberAt(file, "/changes") == 0;
      diff.files[path] = {oldPath.empty() ? path : oldPath, hunksIn(patch), patch.empty() && !isOnlyMoved};
    }
    diff.isCutShort = diff.files.size() >= mostListed;
    return diff;
  }

  std::vector<Comment> ownComments() override {
    if (login_.empty())
      login_ = login();
    std::vector<Comment> own;
    for (const std::string& url : {conversation_, pull_ + "/comments"})
      for (const Json& comment : api_.list(url)) {
        if (textAt(comment, "/user/login") != login_ || numberAt(comment, "/in_reply_to_id") != 0)
          continue;
        const auto last =
            static_cast<uint32_t>(textAt(comment, "/commit_id") == head_ ? numberAt(comment, "/line") : 0);
        const auto first = static_cast<uint32_t>(numberAt(comment, "/start_line"));
        own.push_back({std::to_string(numberAt(comment, "/id")), textAt(comment, "/body"),
                       textAt(comment, "/path"), first == 0 ? last : first, last,
                       textAt(comment, "/node_id")});
      }
    return own;
  }

  void post(std::vector<Draft>& drafts) override {
    Json review{{"commit_id", head_},
                {"event", "COMMENT"},
                {"body", concat("durable-tidy has ", counted(drafts.size(), "new finding", "new findings"),
                                " on the changed lines.")}};
    for (const Draft& draft : drafts)
      review["comments"].push_back(toJson(draft));
    try {
      api_.create(pull_ + "/reviews", review, [&] { return hasComment(drafts[0].body); });
      for (Draft& draft : drafts)
        draft.isPosted = true;
    } catch (const ApiError& error) {
      if (!error.isRejection())
        throw;
      // One bad comment fails the whole review, and the answer does not say which.
      for (Draft& draft : drafts)
        postAlone(draft, log_, [&] {
          Json comment = toJson(draft);
          comment["commit_id"] = head_;
          api_.create(pull_ + "/comments", comment, [&] { return hasComment(draft.body); });
        });
    }
  }

  void postSummary(const std::string& body) override {
    api_.create(conversation_, {{"body", body}}, [&] { return hasComment(body); });
  }

  void edit(const Comment& comment, const std::string& body) override {
    api_.send("PATCH",
              concat(repository_, comment.path.empty() ? "/issues" : "/pulls", "/comments/", comment.id),
              {{"body", body}});
  }

  void resolve(const Comment& comment) override {
    if (!openThreads_)
      openThreads_ = openThreads();
    if (const auto thread = openThreads_->find(comment.thread); thread != openThreads_->end())
      query(resolveMutation, {{"threadId", thread->second}});
  }

private:
  Json query(const char* text, const Json& variables) {
    Json answer = api_.send("POST", target_.graphqlUrl, {{"query", text}, {"variables", variables}});
    if (answer.contains("errors"))
      throw ApiError(concat(target_.graphqlUrl, " answered: ", textAt(answer, "/errors/0/message")),
                     textAt(answer, "/errors/0/type") == "FORBIDDEN" ? 403 : 0);
    return answer;
  }

  std::string login() {
    try {
      return textAt(api_.get(target_.apiUrl + "/user"), "/login");
    } catch (const ApiError& error) {
      if (!error.isRefusal())
        throw;
    }
    // An app's token, as that of Actions is, may not ask for /user.
    const std::string app = textAt(query("query { viewer { login } }", Json::object()), "/data/viewer/login");
    return app.ends_with("[bot]") ? app : app + "[bot]";
  }

  /// The unresolved threads, by the node of their first comment.
  std::map<std::string, std::string> openThreads() {
    const size_t slash = target_.repository.find('/');
    Json variables{{"owner", target_.repository.substr(0, slash)},
                   {"name", target_.repository.substr(slash + 1)},
                   {"number", target_.number},
                   {"after", nullptr}};
    std::map<std::string, std::string> open;
    for (;;) {
      const Json answer = query(threadsQuery, variables);
      const Json& page = memberAt(answer, "/data/repository/pullRequest/reviewThreads");
      for (const Json& thread : memberAt(page, "/nodes"))
        if (!isTrueAt(thread, "/isResolved"))
          open[textAt(thread, "/comments/nodes/0/id")] = textAt(thread, "/id");
      const Json& cursor = memberAt(page, "/pageInfo/endCursor");
      if (!isTrueAt(page, "/pageInfo/hasNextPage") || cursor == variables["after"])
        return open;
      variables["after"] = cursor;
    }
  }

  const Target& target_;
  const Log& log_;
  Api api_;
  std::string repository_;
  std::string pull_;
  std::string conversation_;
  std::string head_;
  std::string login_;
  std::optional<std::map<std::string, std::string>> openThreads_;
};

} // namespace

std::unique_ptr<Forge> gitHub(const Target& target, const Log& log) {
  return std::make_unique<GitHub>(target, log);
}

} // namespace durable::review
