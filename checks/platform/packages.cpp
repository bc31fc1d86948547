#include "checks/platform/packages.h"

#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

// Source: each package's own documentation and published code.
namespace durable {
namespace {

std::string_view scopeOf(std::string_view specifier) {
  return specifier.substr(0, specifier.find('/'));
}

struct TimeUnit {
  /// As date-fns spells it.
  std::string_view name;
  /// The spellings of ms, besides the name itself.
  std::string_view abbreviations;
  double milliseconds;
};

constexpr std::array timeUnits{
    TimeUnit{"Milliseconds", "ms,msec,msecs", 1},
    TimeUnit{"Seconds", "s,sec,secs", 1e3},
    TimeUnit{"Minutes", "m,min,mins", 60e3},
    TimeUnit{"Hours", "h,hr,hrs", 3600e3},
    TimeUnit{"Days", "d", 86400e3},
    TimeUnit{"Weeks", "w", 7 * 86400e3},
};

/// Packages, and whole scopes, that are clients of a server. Source: each one's README.
constexpr std::string_view networkPackages =
    "axios ky ofetch node-fetch aws4fetch graphql-request cloudflare @cloudflare/puppeteer "
    "@cloudflare/playwright "
    "pg postgres mysql2 mongodb redis ioredis @prisma/client @supabase @upstash @neondatabase @planetscale "
    "@libsql "
    "@clickhouse @pinecone-database @chronark/zod-bird firebase-admin @aws-sdk googleapis octokit @octokit "
    "stripe @polar-sh @workos-inc @notionhq @linear resend postmark nodemailer @sendgrid twilio web-push "
    "@slack/web-api @discordjs/rest replicate @fal-ai @elevenlabs @deepgram e2b @e2b @daytonaio exa-js "
    "@tavily";

constexpr std::array timerOwners{
    TimerOwner{"@supabase/supabase-js", "createClient",
               "a Supabase client, which refreshes its session on an interval", "autoRefreshToken",
               "stopAutoRefresh", "", "pass `auth: { autoRefreshToken: false }`"},
    TimerOwner{"y-protocols", "Awareness",
               "a Yjs `Awareness`, which checks for stale clients every 3 seconds", "", "", "_checkInterval",
               "call `clearInterval(awareness._checkInterval)` once it is made"},
};

} // namespace

std::string_view packageOf(std::string_view specifier) {
  const size_t from = specifier.starts_with('@') ? specifier.find('/') + 1 : 0;
  return specifier.substr(0, specifier.find('/', from));
}

bool isAmongPackages(std::string_view specifier, const std::vector<std::string>& names) {
  const std::string_view package = packageOf(specifier);
  const auto matches = [&](std::string_view name) {
    const size_t star = name.find('*');
    return star == std::string_view::npos
               ? package == name
               : package.size() >= name.size() - 1 && package.starts_with(name.substr(0, star)) &&
                     package.ends_with(name.substr(star + 1));
  };
  return !package.starts_with('.') && !contains(package, ":") && std::ranges::any_of(names, matches);
}

bool callsModel(std::string_view specifier) {
  return isOneOf(packageOf(specifier),
                 {"ai", "openai", "groq-sdk", "cohere-ai", "ollama", "together-ai", "langchain",
                  "@google/genai", "@google/generative-ai", "@cloudflare/ai-utils", "@tanstack/ai",
                  "@mariozechner/pi-ai", "@mariozechner/pi-agent-core", "@earendil-works/pi-ai",
                  "@earendil-works/pi-agent-core"}) ||
         isOneOf(scopeOf(specifier), {"@anthropic-ai", "@openai", "@mistralai", "@langchain", "@openrouter"});
}

bool usesNetwork(std::string_view specifier, std::string_view name) {
  // The AI SDK also exports many local helpers.
  if (specifier == "ai")
    return isOneOf(name, {"generateText", "streamText", "generateObject", "streamObject", "embed",
                          "embedMany", "generateImage", "ToolLoopAgent"});
  if (specifier == "@cloudflare/sandbox")
    return isOneOf(name, {"Files", "DirectoryBackup", "S3Mount"});
  static const std::vector<std::string_view> names = split(networkPackages, ' ');
  return callsModel(specifier) || specifier.starts_with("@modelcontextprotocol/sdk/client") ||
         std::ranges::count(names, packageOf(specifier)) > 0 ||
         std::ranges::count(names, scopeOf(specifier)) > 0;
}

// Source: `McpServer` in @modelcontextprotocol/sdk.
bool registersTool(std::string_view method) {
  return isOneOf(method, {"tool", "registerTool"});
}

bool isQueryBuilder(std::string_view specifier) {
  return isOneOf(packageOf(specifier), {"drizzle-orm", "kysely", "kysely-do", "kysely-d1", "workers-qb"});
}

// Source: @cloudflare/workers-types, for KV, R2, D1, Vectorize and Workers AI.
bool isRepeatableMethod(std::string_view name) {
  return isOneOf(name, {"get", "getWithMetadata", "head", "list", "put", "delete", "first", "all", "raw",
                        "run", "exec", "batch", "query", "upsert", "read"});
}

// Source: @cloudflare/containers and @cloudflare/sandbox.
bool makesContainerStub(std::string_view name) {
  return isOneOf(name, {"getContainer", "getRandom", "loadBalance", "getSandbox"});
}

bool makesStub(std::string_view specifier, std::string_view name) {
  return !specifier.starts_with('.') &&
         isOneOf(name, {"getAgentByName", "getServerByName", "getContainer", "getRandom", "getSandbox"});
}

bool makesRandomValue(std::string_view specifier, std::string_view name) {
  return isOneOf(packageOf(specifier), {"nanoid", "ulid", "ulidx", "uuidv7", "@paralleldrive/cuid2"}) ||
         (specifier == "uuid" && isOneOf(name, {"v1", "v4", "v6", "v7"})) ||
         isOneOf(name, {"randomUUID", "randomBytes", "generateId"});
}

bool mayMakeRandomValue(std::string_view text) {
  return std::ranges::any_of(std::array{"andom", "nanoid", "ulid", "uuid", "cuid2", "generateId"},
                             [&](const char* word) { return contains(text, word); });
}

bool sleeps(std::string_view specifier, std::string_view name) {
  return (specifier.ends_with("timers/promises") && isOneOf(name, {"setTimeout", "wait"})) ||
         specifier == "delay";
}

bool exportsGlobalTimers(std::string_view specifier) {
  return isOneOf(specifier, {"node:timers", "timers"});
}

std::optional<double> dateShiftOf(std::string_view specifier, std::string_view name) {
  for (const TimeUnit& unit : timeUnits)
    if (packageOf(specifier) == "date-fns" && name == concat("add", unit.name))
      return unit.milliseconds;
  return std::nullopt;
}

std::optional<double> durationFrom(std::string_view specifier, std::string_view text) {
  const llvm::StringRef digits = llvm::StringRef(text).take_until(llvm::isAlpha);
  double amount = 0;
  if (specifier != "ms" || digits.trim().getAsDouble(amount))
    return std::nullopt;
  const std::optional<double> unit = lengthOfUnit(llvm::StringRef(text).drop_front(digits.size()).lower());
  return unit ? std::optional(amount * *unit) : std::nullopt;
}

std::optional<double> lengthOfUnit(std::string_view spelling) {
  for (const TimeUnit& unit : timeUnits)
    if (std::ranges::count(split(unit.abbreviations, ','), spelling) > 0 ||
        llvm::StringRef(spelling).rtrim('s').equals_insensitive(llvm::StringRef(unit.name).drop_back()))
      return unit.milliseconds;
  return std::nullopt;
}

// Source: the AI SDK's reference for `tool`.
bool describesTool(std::string_view specifier, std::string_view name) {
  return specifier == "ai" && isOneOf(name, {"tool", "dynamicTool"});
}

// Source: the Agents SDK's page on `getCurrentAgent`.
bool givesCurrentAgent(std::string_view specifier, std::string_view name) {
  return specifier == "agents" && name == "getCurrentAgent";
}

bool servesSession(std::string_view specifier, std::string_view name) {
  return specifier == "capnweb" &&
         isOneOf(name, {"newWebSocketRpcSession", "newWorkersRpcResponse", "newWorkersWebSocketRpcResponse"});
}

bool mapsConcurrently(std::string_view specifier) {
  return specifier == "p-map";
}

bool definesTable(std::string_view specifier, std::string_view name) {
  return specifier == "drizzle-orm/sqlite-core" && name == "sqliteTable";
}

bool listsMigrations(std::string_view specifier, std::string_view name) {
  return packageOf(specifier) == "durable-utils" && name == "SQLSchemaMigrations";
}

bool cutsIntoChunks(std::string_view specifier, std::string_view name) {
  return (name == "chunk" &&
          isOneOf(packageOf(specifier), {"lodash", "lodash-es", "es-toolkit", "remeda", "underscore"})) ||
         isOneOf(specifier, {"lodash/chunk", "lodash-es/chunk", "lodash.chunk"});
}

bool isValidator(std::string_view specifier) {
  return isOneOf(specifier, {"zod", "zod/v3", "zod/v4", "zod/mini", "valibot"});
}

/// Source: the API references of Zod and Valibot.
ValidatorCall validatorCallNamed(std::string_view name) {
  if (isOneOf(name, {"parse", "parseAsync", "safeParse", "safeParseAsync"}))
    return ValidatorCall::Checks;
  return isOneOf(name, {"max", "length", "maxLength", "refine", "superRefine", "check", "transform", "catch"})
             ? ValidatorCall::MayLimit
             : ValidatorCall::Builds;
}

bool isLogger(std::string_view specifier) {
  return isOneOf(packageOf(specifier), {"pino", "winston", "consola", "loglevel", "debug", "tslog",
                                        "workers-tagged-logger", "@logtape/logtape"});
}

const TimerOwner* findTimerOwner(std::string_view specifier, std::string_view name) {
  for (const TimerOwner& owner : timerOwners)
    if (owner.package == packageOf(specifier) && owner.name == name)
      return &owner;
  return nullptr;
}

} // namespace durable
