#include "tools/output/formats.h"

namespace durable::output {

std::vector<std::string_view> formatNames() {
  return {"text", "concise", "json"};
}

std::string render(std::string_view format, const Analysis& analysis, const Report& report,
                   TextOptions options) {
  if (format == "json")
    return json(analysis, report);
  return format == "concise" ? concise(analysis, report, options.paint) : text(analysis, report, options);
}

} // namespace durable::output
