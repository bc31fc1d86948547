#include "checks/files/paths.h"
#include "parsers/text.h"
#include "tools/lib/output/formats.h"

namespace durable::output {
namespace {

/// Escapes as the runner expects, so that nothing in the text can end the command or start another.
std::string escaped(std::string_view text, bool isProperty) {
  std::string safe;
  for (const char c : text)
    if (c == '%')
      safe += "%25";
    else if (c == '\n')
      safe += "%0A";
    else if (c == '\r')
      safe += "%0D";
    else if (isProperty && c == ':')
      safe += "%3A";
    else if (isProperty && c == ',')
      safe += "%2C";
    else
      safe += c;
  return printable(safe);
}

std::string messageOf(const Analysis& analysis, const Finding& finding) {
  std::string message = finding.message;
  for (size_t i = 0; i < finding.evidence.size(); ++i)
    message += concat("\n", std::to_string(i + 1), ". ", placeOf(analysis, finding.evidence[i].at), ": ",
                      finding.evidence[i].message);
  if (finding.namesEnvironments())
    message += concat("\nenvironments: ", listed(finding.environments));
  if (finding.cost)
    message += concat("\ncost: ", finding.cost->describe());
  return concat(message, "\nhelp: ", finding.help);
}

} // namespace

std::string annotations(const Analysis& analysis, std::span<const Finding> findings,
                        std::string_view folder) {
  std::string out;
  for (const Finding& finding : findings) {
    const Position begin = finding.at.begin();
    const Position end = finding.at.end();
    // GitHub drops the columns of an annotation that spans lines.
    const std::string columns = begin.line == end.line ? concat(",col=", std::to_string(begin.column),
                                                                ",endColumn=", std::to_string(end.column))
                                                       : "";
    out += concat("::", finding.severity == Severity::Note ? "notice" : nameOf(finding.severity),
                  " file=", escaped(paths::relative(finding.at.file->path(), folder), true),
                  ",line=", std::to_string(begin.line), ",endLine=", std::to_string(end.line), columns,
                  ",title=", finding.rule, "::", escaped(messageOf(analysis, finding), false), "\n");
  }
  return out;
}

} // namespace durable::output
