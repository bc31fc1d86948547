#pragma once

#include "tools/review/comments/subject.h"
#include "tools/review/forges/forge.h"

namespace durable::review {

/// What it takes to bring the line comments of earlier runs up to date.
struct ThreadPlan {
  struct Rewrite {
    Comment comment;
    std::string body;
  };

  /// The findings that have a comment already.
  std::set<const Finding*> commented;
  /// Comments whose finding stands, but now reads differently.
  std::vector<Rewrite> edits;
  /// Comments whose finding is gone.
  std::vector<Rewrite> resolutions;
  /// New comments, gravest first, and the finding of each.
  std::vector<Draft> drafts;
  std::vector<const Finding*> drafted;
};

/// `shown` is the diff that the forge takes comments on.
ThreadPlan planThreads(const Subject& subject, const Diff& shown, const std::vector<Comment>& ownComments);

} // namespace durable::review
