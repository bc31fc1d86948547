#pragma once

#include "tools/review/changes/revision.h"

namespace durable::review {

/// Words the findings of one commit in Markdown.
class Wording {
public:
  /// Without a `filesUrl`, places are not links.
  Wording(const Revision& revision, std::string filesUrl)
      : revision_(revision), filesUrl_(std::move(filesUrl)) {}

  std::string place(Location at) const;
  /// The severity, the rule and the message, as one line.
  static std::string headline(const Finding& finding);
  /// The same with the place.
  std::string placedHeadline(const Finding& finding) const;
  /// The evidence, the cost and the help, as paragraphs.
  std::string details(const Finding& finding) const;
  /// A paragraph that says how to apply the finding's fix in a checkout. Empty if it has none.
  static std::string fixCommand(const Finding& finding);

private:
  const Revision& revision_;
  std::string filesUrl_;
};

} // namespace durable::review
