#pragma once

#include "parsers/config/wrangler.h"
#include "parsers/script/ir.h"

#include <deque>
#include <map>

namespace durable::lsp {

/// A script or a Wrangler config that is open in the editor. While it is half-typed, the analysis goes on
/// judging the last text that parsed, and places in that text are carried over the edits made since.
class Document {
public:
  Document(std::string uri, const std::string& path, std::string_view text, int version);
  static bool isOfInterest(std::string_view path);

  /// As the client spells it.
  const std::string& uri() const { return uri_; }
  /// As the analysis spells it.
  const std::string& path() const { return shown_->path(); }
  int version() const { return version_; }
  /// The editor's text, with its byte order mark if it has one.
  const SourceFile& shown() const { return *shown_; }
  std::string_view judged() const { return judged_->text(); }
  bool isHalfTyped() const { return !shifts_.empty(); }

  /// Only before the first change.
  void rename(const std::string& path);
  void replace(Span span, std::string_view text);
  /// Ends the replacements of one change.
  void setVersion(int version);
  /// The user has saved it, so it is to be judged as it stands even if it does not parse.
  void insist() { isInsisted_ = true; }

  struct Settled {
    bool hasChanged = false;
    std::shared_ptr<const ir::Module> parsed;
  };
  /// Chooses the text to judge, after changes.
  Settled settle();
  /// The shown text as a config, if it is held back for a syntax error.
  const std::shared_ptr<const config::WranglerConfig>& brokenConfig() const { return brokenConfig_; }

  /// Where a place in the judged text or the broken config is now. Nothing if it has been deleted.
  std::optional<Span> shownSpan(Location at) const;

private:
  struct Shift {
    Span removed;
    uint32_t inserted;
  };
  struct Draft {
    std::shared_ptr<const SourceFile> text;
    /// How many of `shifts_` lead to it.
    size_t shifts;
  };
  /// How much of a text does not parse.
  struct Damage {
    size_t places = 0;
    size_t bytes = 0;
  };
  struct Parsed {
    Damage damage;
    std::shared_ptr<const ir::Module> module;
    std::shared_ptr<const config::WranglerConfig> config;
  };
  Parsed parse(std::string_view text) const;
  bool isWorseThanJudged(Damage damage);

  std::string uri_;
  int version_;
  std::shared_ptr<const SourceFile> shown_;
  std::shared_ptr<const SourceFile> judged_;
  std::optional<Damage> judgedDamage_;
  /// They turn the judged text into the shown.
  std::vector<Shift> shifts_;
  /// The latest versions that are yet to be parsed.
  std::deque<Draft> drafts_;
  std::shared_ptr<const config::WranglerConfig> brokenConfig_;
  bool isInsisted_ = false;
};

/// By path.
using Documents = std::map<std::string, Document, std::less<>>;

} // namespace durable::lsp
