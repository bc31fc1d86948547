#include "checks/fixes/fixes.h"
#include "checks/fixes/site.h"
#include "checks/platform/vocabulary.h"
#include "parsers/text.h"

namespace durable::fixes {
namespace {

using ir::Kind;
using ir::Node;

struct Stored {
  std::string_view key;
  const Node* value;
};

bool isPlainKey(std::string_view key) {
  return !key.empty() && std::ranges::all_of(key, [](char c) {
    return isNameCharacter(c) || std::string_view(":./-").find(c) != std::string_view::npos;
  });
}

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
    const std::string flag = site_.freshName("isJobRunning", owner_.span);
    const std::string count = quoted(site_.freshName("watchdogRestarts", site_.module().body->span));
    const std::string arm = concat("await ", storage_, ".setAlarm(Date.now() + 60_000)");
    const auto start = [&](std::string_view indent, std::string_view run) {
      return site_.compose(indent, "this.#$0 = true;\n$1.waitUntil($2.finally(() => (this.#$0 = false)));",
                           {flag, state_, run});
    };

    const Span statement = site_.statement().span;
    const std::string_view indent = site_.indentAt(statement.begin);
    const std::string handOff = site_.compose(indent, "await $0.put($1, 0);\n$2;\n$3",
                                              {storage_, count, arm, start(indent, site_.text(call.span))});
    const std::string inClass = concat(site_.indentAt(closing), site_.indentStep());
    const std::string restart =
        start(concat(inClass, site_.indentStep()), concat(site_.text(call[0].span), "(", *arguments, ")"));
    const std::string members = site_.compose(
        inClass,
        concat("\n\n#$0 = false;\n"
               "\n"
               "// Restarts the job if a deploy or a crash cut it short. Its steps must be safe to repeat.\n"
               "async alarm() {\n"
               "\tif ($1) return;\n"
               "\tconst restarts = (await $2.get$3($4)) ?? 0;\n",
               status->giveUp.empty()
                   ? "\tif (restarts >= 5 && !this.#$0) return;\n"
                   : "\tif (restarts >= 5 && !this.#$0) {\n\t\tawait $2.$5;\n\t\treturn;\n\t}\n",
               "\t$6;\n"
               "\tif (this.#$0) return;\n"
               "\tawait $2.put($4, restarts + 1);\n"
               "\t$7\n"
               "}"),
        {flag, status->isOver, storage_, typed("<number>"), count, status->giveUp, arm, restart});
    const uint32_t lastMemberEnd =
        site_.lineOf(site_.file().text().find_last_not_of(" \t\r\n", closing - 1)).end;
    // Only the author knows whether the job's steps can run twice.
    return {{"Add an alarm that restarts the job",
             false,
             {site_.replace(statement, handOff), site_.insert(lastMemberEnd, members)}}};
  }

private:
  struct Status {
    /// An expression that tells that the job has ended.
    std::string isOver;
    /// The call on storage that marks it as failed, if there is a plain one.
    std::string giveUp;
  };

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
    return !findFirst(job_.steps, {effects, isOnKey, [](const Step& step) { return !step.isInCatch(); }})
                .empty();
  }

  /// A stored value that says "running" until the job changes it, or a record that the job deletes.
  std::optional<Status> findStatus() const {
    const auto isBusy = [](const Node& it) {
      return it.kind == Kind::String && vocabulary::isBusyStatus(it.text);
    };
    // From "queued" the job moves on to states that are not known here, and are not the end.
    const auto staysUntilEnd = [&](std::string_view key, std::string_view word) {
      const auto isOtherBusyWord = [&](const Step& write) {
        return write.place && write.place->key == key && write.value.string() != word &&
               vocabulary::isBusyStatus(write.value.string());
      };
      return jobDoes(durableWrites, key) && findFirst(job_.steps, {{Effect::Write}, isOtherBusyWord}).empty();
    };
    for (const auto& [key, value] : stored_) {
      if (isBusy(*value) && staysUntilEnd(key, value->text))
        return Status{concat("(", read(key), ") !== ", site_.text(value->span)),
                      concat("put(", quoted(key), ", ", quoted("failed"), ")")};
      if (value->kind == Kind::Boolean && value->number != 0 && vocabulary::namesBusyFlag(key) &&
          jobDoes(durableWrites, key))
        return Status{concat("!(", read(key), ")"), concat("put(", quoted(key), ", false)")};
      if (value->kind != Kind::Object)
        continue;
      for (const Node* property : value->operands)
        if (property->kind == Kind::Property && isBusy((*property)[0]) && !property->text.empty() &&
            std::ranges::all_of(property->text, isNameCharacter) && staysUntilEnd(key, (*property)[0].text))
          return Status{concat("(", read(key, concat("<{ ", property->text, ": string }>")), ")?.",
                               property->text, " !== ", site_.text((*property)[0].span))};
    }
    for (const Stored& record : stored_)
      if (jobDoes({Effect::Delete}, record.key))
        return Status{concat("(", read(record.key), ") === undefined")};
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
  const Node* call = detachedCall(site->statement());
  const std::string state = site->stateOf(type);
  if (!call || call->span != start.at.span || state.empty())
    return {};
  return WatchdogWriter(*site, job, *site->classOfThis(type), state).write(*call);
}

} // namespace durable::fixes
