#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What is known about npm packages that object code commonly calls.
namespace durable {

/// `@scope/name/sub` gives `@scope/name`.
std::string_view packageOf(std::string_view specifier);
/// Whether the specifier's package is among the names, each of which may have one `*`.
bool isAmongPackages(std::string_view specifier, const std::vector<std::string>& names);

/// An awaited call into it uses the network.
bool usesNetwork(std::string_view specifier, std::string_view name);
/// It calls a language model, so `tools` among its options make it a loop.
bool callsModel(std::string_view specifier);
/// It wraps a database: remote if given a binding or an address, local if given the object's storage.
bool isQueryBuilder(std::string_view specifier);
/// Calling a binding's method of this name twice does no more than calling it once.
bool isRepeatableMethod(std::string_view name);
/// It gives the stub of a container's object.
bool makesContainerStub(std::string_view name);
/// It turns `(namespace, name)` into a stub.
bool makesStub(std::string_view specifier, std::string_view name);
/// It gives a different value each time.
bool makesRandomValue(std::string_view specifier, std::string_view name);
/// False if the script certainly calls neither such a function nor the runtime's own.
bool mayMakeRandomValue(std::string_view text);
/// These hand each name in a URL to its own object.
constexpr std::array<std::string_view, 4> urlRouters{"routeAgentRequest", "routePartykitRequest",
                                                     "agentsMiddleware", "partyserverMiddleware"};
/// It sleeps for the milliseconds in its first argument.
bool sleeps(std::string_view specifier, std::string_view name);

/// It exports `setInterval` and the like under their global names.
bool exportsGlobalTimers(std::string_view specifier);
/// The milliseconds by which it moves the date in its first argument, for each unit of its second.
std::optional<double> dateShiftOf(std::string_view specifier, std::string_view name);
/// The milliseconds that it makes of a text such as "5m".
std::optional<double> durationFrom(std::string_view specifier, std::string_view text);
/// The milliseconds of a unit such as "minute" or "m".
std::optional<double> lengthOfUnit(std::string_view spelling);
/// It serves the `RpcTarget` in its second argument over a WebSocket.
bool servesSession(std::string_view specifier, std::string_view name);
/// It gives back the description of a model's tool that it is given.
bool describesTool(std::string_view specifier, std::string_view name);
/// It gives a record whose `agent` is the object that is running.
bool givesCurrentAgent(std::string_view specifier, std::string_view name);
/// It is the method of an MCP server that takes a tool's name and its handler.
bool registersTool(std::string_view method);
/// It takes a list and a function, and settles once the function has for every item.
bool mapsConcurrently(std::string_view specifier);
/// It describes the table that its first argument names.
bool definesTable(std::string_view specifier, std::string_view name);
/// A class that is given `{ migrations }`, each with its `idMonotonicInc` and `sql`.
bool listsMigrations(std::string_view specifier, std::string_view name);
/// `chunk(list, size)`.
bool cutsIntoChunks(std::string_view specifier, std::string_view name);
/// It checks data against a schema, and gives the same data back.
bool isValidator(std::string_view specifier);
enum class ValidatorCall : uint8_t { Builds, MayLimit, Checks };
ValidatorCall validatorCallNamed(std::string_view name);
/// What it is given goes only to the logs.
bool isLogger(std::string_view specifier);

/// A library object that starts an interval when it is made.
struct TimerOwner {
  std::string_view package;
  std::string_view name;
  std::string_view description;
  /// An option that prevents the timer when it is false.
  std::string_view option;
  /// The method that stops the timer, and the property that holds its handle.
  std::string_view stopMethod;
  std::string_view handleProperty;
  std::string_view remedy;
};
const TimerOwner* findTimerOwner(std::string_view specifier, std::string_view name);

} // namespace durable
