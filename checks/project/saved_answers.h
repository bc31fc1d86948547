#pragma once

#include "checks/files/cache/store.h"
#include "checks/project/class_lookups.h"

namespace durable {

/// What earlier runs found out about classes. A class whose trace would be the same goes untraced until
/// something is asked of it that has no saved answer. So code that knows nothing of this is right, only slow.
class SavedAnswers {
public:
  /// Call it once the configs are read, before any class is traced.
  SavedAnswers(cache::Store& store, const Project& project);

  /// Nothing unless the class was traced before, from the same answers of every file and import.
  std::optional<DurableClass::Outline> findOutline(ClassLookup& lookup);
  void saveOutline(ClassLookup& lookup);

  /// Calls `read` with the saved answer, or else `write`, whose result is saved.
  void answer(const DurableClass& type, std::string_view question,
              const std::function<void(cache::Reader&)>& read,
              const std::function<void(cache::Writer&)>& write);
  /// Whether a class passes its limit depends on all that is asked of it in a run. This makes those that have
  /// come near it start afresh without saved answers, and returns whether there are any.
  bool restartNearLimit();

private:
  cache::Reader readerOf(std::string_view bytes) const;
  cache::Writer newWriter() const;

  cache::Store& store_;
  const Project& project_;
  cache::Witness witness_;
  /// Of all that a rule may learn from the project without asking a file.
  cache::Digest surroundings_;
};

/// The result of `compute`, from an earlier run if it would be the same. It may look at the class, the
/// configs and any file, but at no other class. `question` names it, and holds whatever else it depends on.
template <typename Answer, typename Compute>
Answer savedAnswer(const Project& project, const DurableClass& type, std::string_view question,
                   const Compute& compute) {
  SavedAnswers* saved = project.savedAnswers();
  if (!saved)
    return compute();
  Answer answer{};
  saved->answer(
      type, question, [&](cache::Reader& reader) { answer = reader.take<Answer>(); },
      [&](cache::Writer& writer) {
        answer = compute();
        writer(answer);
      });
  return answer;
}

} // namespace durable
