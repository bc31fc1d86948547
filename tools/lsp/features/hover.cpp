#include "tools/lsp/features/hover.h"

#include "checks/platform/compatibility.h"
#include "parsers/limits.h"
#include "parsers/text.h"
#include "tools/lib/output/markdown.h"
#include "tools/lib/output/terminal.h"

namespace durable::lsp {
namespace {

/// Builds paragraphs in Markdown or in plain text.
class Writer {
public:
  explicit Writer(bool inMarkdown) : inMarkdown_(inMarkdown) {}

  void paragraph(std::string_view label, std::string_view prose) {
    const std::string_view bold = inMarkdown_ ? "**" : "";
    text += concat(text.empty() ? "" : "\n\n", bold, label, ":", bold, " ", escaped(prose));
  }
  void item(std::string_view prose) { text += concat("\n- ", escaped(prose)); }

  std::string text;

private:
  std::string escaped(std::string_view prose) const {
    return inMarkdown_ ? output::markdown::prose(prose) : output::printable(prose);
  }

  bool inMarkdown_;
};

void explain(const Finding& finding, Writer& out) {
  out.paragraph(finding.rule, finding.message);
  if (finding.namesEnvironments())
    out.paragraph("Environments", listed(finding.environments));
  if (finding.cost)
    out.paragraph("Cost", finding.cost->describe());
  out.paragraph("Help", finding.help);
}

std::string keepAliveStatus(const config::Environment& environment) {
  using namespace compatibility;
  const std::string& date = environment.date->text;
  switch (keepAliveIn(environment)) {
  case KeepAlive::On:
    return environment.flag(keepAliveFlag) ? concat("in force, by the flag ", ticked(keepAliveFlag))
                                           : concat("in force, by the date ", date);
  case KeepAlive::OptedOut: return concat("not in force, by the flag ", ticked(keepAliveOptOutFlag));
  case KeepAlive::Off:
    return date.empty() ? "not in force, as there is no date"
                        : concat("not in force, as ", date, " is before ", keepAliveDate);
  case KeepAlive::Unknown: break;
  }
  return concat("unknown, as ", ticked(date), " is not a date");
}

std::optional<Range> explainDate(const Document& document, Point point, Encoding encoding, Writer& out) {
  if (ir::isScriptPath(document.path()) || document.judged().size() > limits::fileBytes)
    return std::nullopt;
  const auto config = config::readWranglerConfig(
      std::make_shared<SourceFile>(document.path(), std::string(document.judged())));
  for (const config::Environment& hovered : config->environments) {
    const std::optional<Span> span =
        *hovered.date ? document.shownSpan(config->at(hovered.date->entrySpan())) : std::nullopt;
    const Range range = rangeOf(document.shown(), span.value_or(Span()), encoding);
    if (!span || !range.touches({point, point}))
      continue;
    out.paragraph("Keep-alive", "whether pending work keeps a Durable Object from being evicted");
    for (const config::Environment& environment : config->environments)
      out.item(concat(ticked(environmentName(environment)), ": ", keepAliveStatus(environment)));
    return range;
  }
  return std::nullopt;
}

} // namespace

std::optional<Hover> hoverAt(const Workspace& workspace, std::string_view path, Point point,
                             bool inMarkdown) {
  Writer out(inMarkdown);
  const Document* document = workspace.document(path);
  std::optional<Range> range =
      document ? explainDate(*document, point, workspace.encoding, out) : std::nullopt;
  for (const Finding* finding : workspace.findingsIn(path))
    if (const std::optional<Spot> spot = workspace.spotOf(finding->at);
        spot && spot->range.touches({point, point})) {
      explain(*finding, out);
      range = range.value_or(spot->range);
    }
  return range ? std::optional(Hover{out.text, *range}) : std::nullopt;
}

} // namespace durable::lsp
