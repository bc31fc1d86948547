#include "checks/project/stubs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkCachedStub(const DurableClass& type, Context& context) {
  for (const CachedStub& stub : cachedStubs(type)) {
    Story story;
    story.reaching(type.occurrence(*stub.made)).at(*stub.made, "makes the stub");
    if (stub.use)
      story.at(*stub.use,
               stub.kept ? "every later call uses the same stub" : "every attempt uses the same stub");
    context.report({
        .at = (stub.kept ? stub.kept : stub.made)->at,
        .message = concat("a stub stays broken once its object has reset, so ",
                          stub.kept ? "one error fails every later call through this field"
                                    : "the retries of this call fail too"),
        .label = stub.kept ? "kept, and never replaced" : "made once, outside the retry loop",
        .help = stub.kept
                    ? "keep the namespace or the id, and make a stub for each call; that costs no request"
                    : "make the stub inside the loop",
        .evidence = story,
    });
  }
}

} // namespace

Rule cachedStub() {
  return {.name = "cached-stub",
          .summary = "A stub is kept, and stays broken after its object resets.",
          .checkClass = checkCachedStub};
}

} // namespace durable::rules
