#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Markdown in which text from the repository stays text. Results of `code` and `prose` are one line of
/// bounded length. They must not start a line, or go in a table or an HTML block.
namespace durable::output::markdown {

/// A code span. Neither forge looks for mentions, links or markup in one.
std::string code(std::string_view text);
/// A message as a finding has it. Its `ticked` parts become code spans, and so does any word that a forge
/// could take for more than a word: a backslash does not stop a mention.
std::string prose(std::string_view message);
/// A block that nothing in `text`, which must end its last line, can close.
std::string fenced(std::string_view language, std::string_view text);
/// As many of the blocks as fit in `room` bytes, and then a list item that counts the rest.
std::string within(size_t room, const std::vector<std::string>& blocks);

} // namespace durable::output::markdown
