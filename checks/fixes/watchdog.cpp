#include "checks/facts/cells.h"
#include "checks/fixes/fixes.h"
#include "checks/fixes/progress_marks.h"
#include "checks/fixes/site.h"
#include "parsers/text.h"

namespace durable::fixes {
namespace {

using ir::Kind;
using ir::Node;

struct Stored {
  std::string_view key;
  const Node* value;
};

/// What the statements above the site put in the object's storage, under keys that are written out.
std::vector<Stored> storedAbove(const Site& site, const Activation& code) {
  std::vector<Stored> stored;
  for (const Node* statement : site.before()) {
    const Node* put = expressionOf(*statement);
    if (!put || !isCallOf(*put, "put") || !put->optional(1) ||
        std::ranges::none_of(
            code.steps, [&](const Step* it) { return it->is(Effect::Write) && it->at.span == put->span; }))
      continue;
    const Node& first = (*put)[1];
    if (first.kind == Kind::String && put->optional(2))
      stored.push_back({first.text, put->optional(2)});
    else if (first.kind == Kind::Object)
      for (const Node* property : first.operands)
        if (property->kind == Kind::Property)
          stored.push_back({property->text, property->optional(0)});
  }
  std::erase_if(stored, [](const Stored& it) { return !isPlainKey(it.key); });
  return stored;
}

/// The call of a method that the statement detaches, if that is all it does.
const Node* detachedCall(const Node& statement) {
  const Node* call = expressionOf(statement);
  if (call && isCallOf(*call, "waitUntil"))
    call = call->optional(1);
  const bool isOwnMethod =
      call && call->kind == Kind::Call && (*call)[0].kind == Kind::Member && (*call)[0][0].kind == Kind::This;
  return isOwnMethod ? call : nullptr;
}

class WatchdogWriter {
public:
  WatchdogWriter(const Site& site, const Detachment& job, const ir::Class& owner, const std::string& state)
      : site_(site), job_(job), owner_(owner), state_(state), storage_(concat(state, ".storage")),
        stored_(storedAbove(site, *job.steps[0]->owner)) {}

  Fixes write(const Node& call) const {
    const std::optional<Status> status = findStatus();
    const std::optional<std::string> arguments = storedArguments(call);
    const uint32_t closing = owner_.span.end - 1;
    if (!status || !arguments || !site_.startsLine(closing))
      return {};
    const std::optional<ProgressMarks> marks =
        progressMarksOf(job_, status->isWhole ? status->key : "", freshKey("watchdogStep"));
    if (!marks || (marks->edit && marks->edit->at.file != &site_.file()))
      return {};
    // A count, since a second hand-off can start a run while the first goes on.
    const std::string runs = site_.freshName("liveRuns", owner_.span);
    const std::string record = quoted(freshKey("watchdog"));
    const std::string arm = concat("await ", storage_, ".setAlarm(Date.now() + 60_000)");
    const auto start = [&](std::string_view indent, std::string_view run) {
      return site_.compose(indent, "this.#$0++;\n$1.waitUntil($2.finally(() => this.#$0--));",
                           {runs, state_, run});
    };

    const Span statement = site_.statement().span;
    const std::string_view indent = site_.indentAt(statement.begin);
    const std::string handOff = site_.compose(indent, "await $0.delete($1);\n$2;\n$3",
                                              {storage_, record, arm, start(indent, site_.text(call.span))});
    const std::string inClass = concat(site_.indentAt(closing), site_.indentStep());
    const std::string inHandler = concat(inClass, site_.indentStep());
    const std::string members = site_.compose(
        inClass,
        "\n\n#$0 = 0;\n"
        "\n"
        "// Restarts the job if a deploy or a failure cut it short. Its steps must be safe to repeat.\n"
        "async alarm() {\n"
        "\tif ($1) return;\n"
        "\tif (this.#$0 === 0) {\n"
        "\t\t$2\n"
        "\t}\n"
        "\t$3;\n"
        "\tif (this.#$0 > 0) return;\n"
        "\t$4\n"
        "}",
        {runs, status->isOver, countRestart(concat(inHandler, site_.indentStep()), record, *marks, *status),
         arm, start(inHandler, concat(site_.text(call[0].span), "(", *arguments, ")"))});
    const uint32_t lastMemberEnd =
        site_.lineOf(site_.file().text().find_last_not_of(" \t\r\n", closing - 1)).end;
    // Only the author knows whether the job's steps can run twice.
    Fix fix{"Add an alarm that restarts the job",
            false,
            {site_.replace(statement, handOff), site_.insert(lastMemberEnd, members)}};
    if (marks->edit)
      fix.edits.push_back(*marks->edit);
    std::ranges::sort(fix.edits, std::less(), &Edit::at);
    return {fix};
  }

private:
  struct Status {
    std::string_view key;
    /// The key holds the status and nothing else.
    bool isWhole;
    /// An expression that tells that the job has ended.
    std::string isOver;
    /// What to store there to mark it as failed, if there is a plain way.
    std::string failed;
  };

  /// Code that counts a restart, or gives the job up and returns.
  std::string countRestart(std::string_view indent, std::string_view record, const ProgressMarks& marks,
                           const Status& status) const {
    const std::string giveUp =
        status.failed.empty()
            ? concat("console.error(", quoted("The job keeps failing, and is not restarted again"), ")")
            : concat("await ", storage_, ".put(", quoted(status.key), ", ", status.failed, ")");
    if (marks.keys.empty())
      return site_.compose(indent,
                           "const restarts = ((await $0.get$1($2)) ?? 0) + 1;\n"
                           "if (restarts > 5) {\n\t$3;\n\treturn;\n}\n"
                           "await $0.put($2, restarts);",
                           {storage_, typed("<number>"), record, giveUp});
    std::string reads;
    for (const std::string& key : marks.keys)
      reads += concat(reads.empty() ? "" : ", ", read(key));
    // A checkpoint that holds a time changes in every run, so there is a limit on all restarts too.
    return site_.compose(
        indent,
        "const progress = JSON.stringify([$4]);\n"
        "const last = await $0.get$1($2);\n"
        "const stalls = last?.progress === progress ? last.stalls + 1 : 0;\n"
        "const restarts = (last?.restarts ?? 0) + 1;\n"
        "if (stalls >= 5 || restarts > 100) {\n\t$3;\n\treturn;\n}\n"
        "await $0.put($2, { progress, stalls, restarts });",
        {storage_, typed("<{ progress: string; stalls: number; restarts: number }>"), record, giveUp, reads});
  }

  std::string freshKey(std::string_view wanted) const {
    return site_.freshName(wanted, site_.module().body->span);
  }

  std::string_view typed(std::string_view annotation) const { return site_.isTypeScript() ? annotation : ""; }

  std::string quoted(std::string_view contents) const {
    const bool isSingle = anyWithin(site_.before(), [&](const Node& node) {
      return node.kind == Kind::String && site_.text(node.span).starts_with('\'');
    });
    return isSingle ? concat("'", contents, "'") : concat("\"", contents, "\"");
  }

  std::string read(std::string_view key, std::string_view type = "") const {
    return concat("await ", storage_, ".get", typed(type), "(", quoted(key), ")");
  }

  bool jobDoes(Effects effects, std::string_view key) const {
    const auto isOnKey = [&](const Step& step) { return step.place && step.place->key == key; };
    // A job that ends in work of its own that it does not wait for would look dead while it is live.
    const auto isPartOfRun = [&](const Step& step) {
      return &step == job_.steps[0] || (step.isWaitedFor() && !step.isInCatch());
    };
    return !findFirst(job_.steps, {effects, isOnKey, isPartOfRun}).empty();
  }

  /// A stored value that says "running" until the job changes it, or a record that the job deletes.
  std::optional<Status> findStatus() const {
    // From "queued" a job may move on to states that are not the end, and that it would be taken for.
    const auto staysUntilEnd = [&](std::string_view key, std::string_view member) {
      const Place cell{Source::Stored, nullptr, key, member};
      const std::vector<Path> changes = findAll(
          job_.steps, {durableWrites, [&](const Step& it) { return changeBy(it, cell).has_value(); }});
      return jobDoes(durableWrites, key) && !changes.empty() &&
             std::ranges::all_of(changes, [&](const Path& change) {
               const durable::Value given = changeBy(*change.back(), cell)->value;
               return !given.open && findFirst(stepsAfter(Path(change.begin() + 1, change.end())),
                                               {waits, anyStep, isWaitedFor})
                                         .empty();
             });
    };
    for (const auto& [key, value] : stored_) {
      if (value->kind == Kind::String && staysUntilEnd(key, ""))
        return Status{key, true, concat("(", read(key), ") !== ", site_.text(value->span)), quoted("failed")};
      if (value->kind == Kind::Boolean && value->number != 0 && staysUntilEnd(key, ""))
        return Status{key, true, concat("!(", read(key), ")"), "false"};
      if (value->kind != Kind::Object)
        continue;
      for (const Node* property : value->operands)
        if (property->kind == Kind::Property && (*property)[0].kind == Kind::String &&
            !property->text.empty() && std::ranges::all_of(property->text, isNameCharacter) &&
            staysUntilEnd(key, property->text))
          return Status{
              key, false,
              concat("(", read(key, concat("<{ ", property->text, ": string }>")), ")?.", property->text,
                     " !== ", site_.text((*property)[0].span)),
              concat("{ ...(", read(key, "<object>"), "), ", property->text, ": ", quoted("failed"), " }")};
    }
    for (const Stored& record : stored_)
      if (jobDoes({Effect::Delete}, record.key))
        return Status{record.key, false, concat("(", read(record.key), ") === undefined")};
    return std::nullopt;
  }

  /// The call's arguments as a handler can get them back, if each was stored as it is.
  std::optional<std::string> storedArguments(const Node& call) const {
    std::string arguments;
    for (const Node* argument : call.operands.subspan(1)) {
      const auto same = std::ranges::find_if(stored_, [&](const Stored& it) {
        return argument->kind == Kind::Name && argument->variable && !argument->variable->reassigned &&
               it.value->kind == Kind::Name && it.value->variable == argument->variable;
      });
      if (same == stored_.end())
        return std::nullopt;
      arguments += concat(arguments.empty() ? "" : ", ", typed("("), read(same->key), typed(")!"));
    }
    return arguments;
  }

  const Site& site_;
  const Detachment& job_;
  const ir::Class& owner_;
  std::string state_;
  std::string storage_;
  std::vector<Stored> stored_;
};

} // namespace

Fixes addWatchdog(const DurableClass& type, const Detachment& job) {
  // An object has one alarm, and sharing it takes a design.
  const Framework* framework = type.type().framework;
  if (type.entry("alarm") || !type.steps(Effect::Arm).empty() || !type.steps(Effect::Disarm).empty() ||
      type.type().opaque || (framework && framework->isLibrary()))
    return {};
  const Step& start = *job.steps[0];
  const std::optional<Site> site = Site::of(start);
  if (!site || !site->function().isAsync || site->isInLoop() || !site->block() ||
      !site->startsLine(site->statement().span.begin) || !start.callee || !start.callee->function->isAsync)
    return {};
  // A run that starts elsewhere would not be counted as live, and the handler would double it.
  if (std::ranges::any_of(type.steps(Effect::Call), [&](const Step* other) {
        return other->callee && other->callee->function == start.callee->function && other->at != start.at &&
               !(other->has(Trait::Recursive) && other->isWaitedFor());
      }))
    return {};
  const Node* call = detachedCall(site->statement());
  const std::string state = site->stateOf(type);
  if (!call || call->span != start.at.span || state.empty())
    return {};
  return WatchdogWriter(*site, job, *site->classOfThis(type), state).write(*call);
}

} // namespace durable::fixes
