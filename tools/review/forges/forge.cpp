#include "tools/review/forges/forge.h"

#include "parsers/text.h"

namespace durable::review {

bool Forge::hasComment(std::string_view body) {
  return std::ranges::any_of(ownComments(), [&](const Comment& it) { return trim(it.body) == trim(body); });
}

void Forge::postAlone(Draft& draft, const Log& log, const std::function<void()>& send) {
  try {
    send();
    draft.isPosted = true;
  } catch (const ApiError& error) {
    if (!error.isRejection())
      throw;
    log.say(concat("the comment on ", draft.path, ":", std::to_string(draft.line.number),
                   " goes in the summary, since ", error.what()));
  }
}

} // namespace durable::review
