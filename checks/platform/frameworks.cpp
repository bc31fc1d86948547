#include "checks/platform/frameworks.h"

#include "parsers/text.h"

// Source: each package's published code, at agents 0.33.0, @cloudflare/ai-chat 0.12.2, partyserver 0.5.10,
// @cloudflare/containers 0.3.7, @cloudflare/sandbox 0.12.10 and @cloudflare/actors 0.0.1-beta.6.
namespace durable {
namespace {

using enum Provided;

/// A framework that differs from its base only by what `describe` adds.
template <typename Describe>
Framework extending(const Framework& base, std::string_view name, Describe describe) {
  Framework framework = base;
  framework.name = name;
  framework.base = &base;
  describe(framework);
  return framework;
}

void provide(Framework& framework, Provided effect, std::initializer_list<std::string_view> names,
             Version since = {}) {
  for (const std::string_view name : names)
    framework.members.push_back({name, effect, since});
}

Framework partWith(std::vector<ProvidedMember> members, std::string_view callbacksOption = {}) {
  return {.members = std::move(members),
          .callbacksOption = callbacksOption,
          .deduplicatesCronSince = Version(),
          .deduplicatesIntervalSince = Version()};
}

struct Export {
  std::string_view specifier;
  std::string_view name;
  const Framework* framework;
};

struct Table {
  Framework scheduler = partWith({{"set", Schedule},
                                  {"every", ScheduleEvery},
                                  {"cancel", CancelSchedule},
                                  {"get", ReadSchedules},
                                  {"list", ReadSchedules}},
                                 "callbacks");
  Framework queue = partWith({{"push", Queue},
                              {"cancel", CancelSchedule},
                              {"cancelAll", CancelSchedule},
                              {"get", ReadSchedules},
                              {"list", ReadSchedules}},
                             "callbacks");
  Framework tasks = partWith({{"run", Recovered}});
  Framework webSockets = partWith({{"getConnections", Sockets}, {"getConnection", Sockets}}, "handlers");
  Framework state = partWith({{"get", GetState}, {"set", SetState}});
  Framework lifecycle = partWith({{"name", Name}, {"storage", Storage}});
  Framework mcpClient = partWith({{"callTool", Remote}, {"readResource", Remote}, {"getPrompt", Remote}});
  Framework alarms{.members = {{"schedule", Schedule},
                               {"cancelSchedule", CancelSchedule},
                               {"getSchedule", ReadSchedules},
                               {"getSchedules", ReadSchedules}}};

  Framework durableObject{"DurableObject"};

  Framework lifecycleObject = extending(durableObject, "Lifecycle", [](Framework& it) {
    it.package = "agents";
    it.startUpHooks = {"onStart"};
    it.alarmHooks = {"onAlarm"};
    it.hibernation = Hibernation::UnlessTurnedOff;
    it.ownsAlarm = it.needsSql = it.gatesStartUp = true;
  });

  Framework server = extending(durableObject, "Server", [](Framework& it) {
    it.package = "partyserver";
    it.startUpHooks = {"onStart"};
    it.gatesStartUp = true;
    it.alarmHooks = {"onAlarm"};
    it.hibernation = Hibernation::IfTurnedOn;
    provide(it, Sockets, {"getConnections", "getConnection"});
    provide(it, SqlTag, {"sql"});
    provide(it, Name, {"name"});
    provide(it, Broadcast, {"broadcast"});
    it.otherMethods = {"setName"};
  });

  Framework yServer =
      extending(server, "YServer", [](Framework& it) { it.startUpHooks.emplace_back("onLoad"); });

  Framework agent = extending(server, "Agent", [this](Framework& it) {
    it.package = "agents";
    it.hibernation = Hibernation::UnlessTurnedOff;
    it.ownsAlarm = it.needsSql = true;
    it.deduplicatesCronSince = Version{{0, 8, 0}};
    it.deduplicatesIntervalSince = Version{{0, 7, 2}};
    provide(it, StoredValue, {"state"});
    provide(it, SetState, {"setState"});
    provide(it, DurableWrite, {"stash"});
    provide(it, Schedule, {"schedule"});
    provide(it, ScheduleEvery, {"scheduleEvery"});
    // Before 0.24 the queue was stored, but drained by a floating promise and not by the alarm.
    provide(it, DurableWrite, {"queue"});
    provide(it, Queue, {"queue"}, Version{{0, 24, 0}});
    provide(it, CancelSchedule, {"cancelSchedule"});
    provide(it, ReadSchedules, {"getSchedule", "getSchedules", "getScheduleById", "listSchedules"});
    it.fiberHook = "onFiberRecovered";
    provide(it, Fiber, {"runFiber"});
    provide(it, Recovered, {"startFiber", "runWorkflow", "runAgentTool"});
    provide(it, RunsCallback, {"retry"});
    provide(it, KeepsAlive, {"keepAliveWhile"});
    provide(it, Remote, {"addMcpServer", "sendEmail", "replyToEmail", "sendWorkflowEvent"});
    provide(it, Wipe, {"destroy"});
    provide(it, Stub, {"subAgent"});
    provide(it, Host, {"parentAgent"});
    it.otherMethods.insert(
        it.otherMethods.end(),
        {"dequeue",         "dequeueAll",     "dequeueAllByCallback", "removeMcpServer", "keepAlive",
         "approveWorkflow", "rejectWorkflow", "terminateWorkflow",    "pauseWorkflow",   "resumeWorkflow",
         "restartWorkflow", "deleteWorkflow", "deleteWorkflows",      "abortSubAgent",   "deleteSubAgent",
         "cancelFiber",     "deleteFibers",   "clearMessages",        "resetTurnState",  "abortAllRequests"});
    it.members.push_back({"scheduler", Part, {}, &scheduler});
    it.members.push_back({"mcp", Part, {}, &mcpClient});
  });

  Framework chatAgent = extending(agent, "AIChatAgent", [](Framework& it) {
    provide(it, StoredValue, {"messages"});
    provide(it, DurableWrite, {"persistMessages"});
    provide(it, Recovered, {"saveMessages", "continueLastTurn"});
  });

  Framework think = extending(chatAgent, "Think", [](Framework& it) {
    provide(it, Recovered, {"chat", "runTurn", "submitMessages"});
  });

  Framework mcpAgent = extending(agent, "McpAgent", [](Framework& it) {
    it.startUpHooks.emplace_back("init");
    it.servesOneSession = true;
  });

  // Its `onStart` means that the container has started, not that the object woke.
  Framework container = extending(durableObject, "Container", [](Framework& it) {
    it.package = "@cloudflare/containers";
    it.alarmHooks = {"onActivityExpired", "onStop"};
    // Each start-up works out the time to stop the container from it afresh.
    it.alarmFields = {"sleepAfter"};
    it.otherMethods = {
        "renewActivityTimeout", "scheduleNextAlarm",         "stopContainer", "startContainer", "killProcess",
        "killAllProcesses",     "cleanupCompletedProcesses", "createBackup"};
    it.ownsAlarm = it.needsSql = true;
    provide(it, Schedule, {"schedule"});
    provide(it, CancelSchedule, {"deleteSchedules"});
    provide(it, ReadSchedules, {"getSchedule", "listSchedules", "getState"});
    provide(it, Remote,
            {"fetch", "containerFetch", "start", "startAndWaitForPorts", "waitForPort", "stop", "destroy"});
  });

  Framework sandbox = extending(container, "Sandbox", [](Framework& it) {
    it.package = "@cloudflare/sandbox";
    provide(it, Remote,
            {"exec", "execStream", "startProcess", "gitCheckout", "readFile", "writeFile", "runCode"});
  });

  Framework actor = extending(durableObject, "Actor", [this](Framework& it) {
    it.package = "@cloudflare/actors";
    it.startUpHooks = {"onInit"};
    it.alarmHooks = {"onAlarm"};
    it.hibernation = Hibernation::UnlessTurnedOff;
    it.ownsAlarm = it.needsSql = true;
    it.members.push_back({"alarms", Part, {}, &alarms});
    provide(it, SqlTag, {"sql"});
    provide(it, Sockets, {"sockets"});
    provide(it, Storage, {"storage"});
    provide(it, Wipe, {"destroy"});
  });

  std::vector<Export> exports{
      {"cloudflare:workers", "DurableObject", &durableObject},
      {"partyserver", "Server", &server},
      {"y-partyserver", "YServer", &yServer},
      {"agents", "Agent", &agent},
      {"agents-sdk", "Agent", &agent},
      {"@cloudflare/agents", "Agent", &agent},
      {"agents/ai-chat-agent", "AIChatAgent", &chatAgent},
      {"agents-sdk/ai-chat-agent", "AIChatAgent", &chatAgent},
      {"@cloudflare/ai-chat", "AIChatAgent", &chatAgent},
      {"@cloudflare/think", "Think", &think},
      {"agents/mcp", "McpAgent", &mcpAgent},
      {"@cloudflare/containers", "Container", &container},
      {"@cloudflare/sandbox", "Sandbox", &sandbox},
      {"@cloudflare/actors", "Actor", &actor},
  };
  std::vector<Export> installed{{"agents/lifecycle", "Lifecycle", &lifecycleObject}};
  std::vector<Export> parts{
      {"agents/lifecycle", "Lifecycle", &lifecycle},
      {"agents/lifecycle", "install", &lifecycle},
      {"agents/schedules", "Scheduler", &scheduler},
      {"agents/queue", "Queue", &queue},
      {"agents/tasks", "Tasks", &tasks},
      {"agents/websockets", "WebSockets", &webSockets},
      {"agents/state", "State", &state},
      {"@cloudflare/actors/alarms", "Alarms", &alarms},
  };
};

const Table& frameworkTable() {
  static const Table table;
  return table;
}

const std::vector<Export>& exports() {
  return frameworkTable().exports;
}

const Framework* findAmong(const std::vector<Export>& entries, std::string_view specifier,
                           std::string_view name) {
  for (const Export& entry : entries)
    if (entry.specifier == specifier && entry.name == name)
      return entry.framework;
  return nullptr;
}

} // namespace

const ProvidedMember* Framework::provides(std::string_view member, Version version) const {
  for (auto entry = members.rbegin(); entry != members.rend(); ++entry)
    if (entry->name == member && entry->since <= version)
      return &*entry;
  return nullptr;
}

bool Framework::mayHave(std::string_view method) const {
  const bool isHook = method.starts_with("on") && method.size() > 2 && method[2] >= 'A' && method[2] <= 'Z';
  return isHook || method.starts_with('_') || provides(method, Version::latest()) ||
         std::ranges::count(otherMethods, method) > 0 || isOneOf(method, {"alarm", "fetch"});
}

const Framework* findFramework(std::string_view specifier, std::string_view name) {
  return findAmong(exports(), specifier, name);
}

const Framework* findInstalledFramework(std::string_view specifier, std::string_view name) {
  return findAmong(frameworkTable().installed, specifier, name);
}

const Framework* findFrameworkPart(std::string_view specifier, std::string_view name) {
  return findAmong(frameworkTable().parts, specifier, name);
}

bool hasFrameworkModel(std::string_view specifier) {
  return std::ranges::find(exports(), specifier, &Export::specifier) != exports().end();
}

std::vector<std::string_view> frameworkSpecifiers() {
  std::vector<std::string_view> specifiers;
  for (const Export& entry : exports())
    if (entry.framework->isLibrary())
      specifiers.push_back(entry.specifier);
  return specifiers;
}

bool isOtherPlatformClass(std::string_view specifier, std::string_view name) {
  return (specifier == "cloudflare:workers" && name != "DurableObject") ||
         (specifier == "capnweb" && name == "RpcTarget");
}

} // namespace durable
