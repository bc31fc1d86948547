#pragma once

#include "tools/lib/http/error.h"
#include "tools/lib/http/log.h"
#include "tools/review/changes/diff.h"
#include "tools/review/forges/target.h"

#include <functional>
#include <memory>

namespace durable::review {

using http::ApiError;
using http::Log;

/// A pull request, or GitLab's merge request.
struct PullRequest {
  std::string base;
  std::string head;
  /// Followed by "/COMMIT/PATH", it shows a file.
  std::string filesUrl;
};

/// A comment that the token's account wrote, and that is no reply.
struct Comment {
  std::string id;
  std::string body;
  /// Empty for a comment on the pull request as a whole.
  std::string path;
  /// Where it is shown now. 0 if it is outdated.
  uint32_t firstLine = 0;
  uint32_t lastLine = 0;
  /// What the forge finds its thread by.
  std::string thread;
};

/// A line comment to be posted. Its lines lie in one hunk.
struct Draft {
  std::string path;
  std::string oldPath;
  /// The finding's line.
  DiffLine line;
  /// The lines that its suggestion replaces, or else the finding's line.
  uint32_t firstLine = 0;
  uint32_t lastLine = 0;
  std::string body;
  bool isPosted = false;
};

/// One pull request on one forge. Whatever fails throws `ApiError`.
class Forge {
public:
  virtual ~Forge() = default;

  /// To be called first.
  virtual PullRequest pullRequest() = 0;
  virtual Diff diff() = 0;
  /// Oldest first.
  virtual std::vector<Comment> ownComments() = 0;

  /// Marks each draft that it posts. One that the forge rejects does not stop the others.
  virtual void post(std::vector<Draft>& drafts) = 0;
  virtual void postSummary(const std::string& body) = 0;
  virtual void edit(const Comment& comment, const std::string& body) = 0;
  virtual void resolve(const Comment& comment) = 0;

protected:
  bool hasComment(std::string_view body);
  /// Sends one draft and marks it. A rejection is stated, and not thrown.
  static void postAlone(Draft& draft, const Log& log, const std::function<void()>& send);
};

std::unique_ptr<Forge> gitHub(const Target& target, const Log& log);
std::unique_ptr<Forge> gitLab(const Target& target, const Log& log);
/// Reads through `real`, and prints what it would write. Without `real`, it has no comments.
std::unique_ptr<Forge> dryRun(std::unique_ptr<Forge> real, const Log& log);

} // namespace durable::review
