#include "checks/files/cache/inputs.h"

#include "checks/files/resolver.h"
#include "parsers/text.h"

#include <algorithm>
#include <utility>

namespace durable::cache {
namespace {

thread_local Inputs* notedInputs = nullptr;

Digest ask(Resolver& resolver, Input input, const std::string& subject) {
  const size_t middle = std::min(subject.find('\0'), subject.size());
  const std::string path = subject.substr(0, middle);
  const std::string_view name = std::string_view(subject).substr(std::min(middle + 1, subject.size()));
  Files& files = resolver.files();
  switch (input) {
  case Input::Text: {
    const std::optional<Digest> saved = files.savedDigest(subject);
    return saved ? *saved : files.read(subject).digest;
  }
  case Input::IsFile: return digestOf(files.isFile(subject));
  case Input::Canonical: return digestOf(files.canonical(subject));
  case Input::Import: {
    const auto& [script, json, sql, why] = resolver.answerFor(path, name);
    return digestOf(script, json, sql, why);
  }
  case Input::Version: return digestOf(resolver.versionOf(name, path).numbers);
  case Input::Sought:
  case Input::Searched: return 0;
  case Input::Other: break;
  }
  throw Unusable();
}

bool isOfKind(const std::string& input, Input kind) {
  return input.starts_with(static_cast<char>(kind));
}

} // namespace

Noting::Noting(Inputs* into) : outer_(std::exchange(notedInputs, into)) {}

Noting::~Noting() {
  notedInputs = outer_;
}

Asked::Asked(Input input, std::string_view subject) : Noting(nullptr) {
  if (outer_)
    outer_->insert(std::string(1, static_cast<char>(input)).append(subject));
}

Digest Witness::answerTo(const std::string& input) {
  if (input.empty() || static_cast<Input>(input[0]) >= Input::Other)
    throw Unusable();
  return answers_.get(input, [&] {
    const Noting nothing(nullptr);
    return digestOf(input, ask(resolver_, static_cast<Input>(input[0]), input.substr(1)));
  });
}

Digest Witness::textOf(const std::string& searched) {
  return answerTo(static_cast<char>(Input::Text) + searched.substr(1));
}

/// Each is written as what it adds to the start of the one before.
Digest Witness::write(const Inputs& inputs, Writer& writer) {
  Writer answers;
  std::string_view previous;
  writer(inputs.size());
  for (const std::string& input : inputs) {
    const size_t shared = std::ranges::mismatch(input, previous).in1 - input.begin();
    writer(shared, std::string_view(input).substr(shared));
    if (isOfKind(input, Input::Searched))
      writer(textOf(input));
    else
      answers(answerTo(input));
    previous = input;
  }
  const Digest digest = digestOfBytes(answers.bytes);
  writer(digest);
  return digest;
}

std::optional<Digest> Witness::confirm(Reader& reader) {
  Writer answers;
  std::string input;
  std::vector<std::string> sought;
  const auto hasSoughtName = [&](const std::string& path) {
    const Noting nothing(nullptr);
    const std::string_view text = resolver_.files().read(path).file->text();
    return std::ranges::any_of(sought, [&](const std::string& name) { return containsName(text, name); });
  };
  for (size_t left = reader.takeCount(); left > 0; --left) {
    input.resize(std::min(input.size(), reader.take<size_t>()));
    input += reader.take<std::string_view>();
    if (isOfKind(input, Input::Sought))
      sought.push_back(input.substr(1));
    if (!isOfKind(input, Input::Searched))
      answers(answerTo(input));
    else if (reader.take<Digest>() != textOf(input) && hasSoughtName(input.substr(1)))
      return std::nullopt;
  }
  const auto digest = reader.take<Digest>();
  return digest == digestOfBytes(answers.bytes) ? std::optional(digest) : std::nullopt;
}

} // namespace durable::cache
