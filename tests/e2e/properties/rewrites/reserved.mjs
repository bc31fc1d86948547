// The words that a verdict may hang on. No rewrite renames them.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";

const setOf = (words) => new Set(words.split(/\s+/));
const wordsOf = (name) =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/);

const stance = setOf(`submit enqueue run process execute accepted queued enqueued submitted
  woken woke wake wakeup awake awoke awakened booted revived rehydrated`);

/** The few words of the stance in docs/rules.md: hand-offs, runners, acknowledgements and wake records. */
export const decidesVerdicts = (name) => wordsOf(name).some((word) => stance.has(word));

/** What the runtime or the language calls by name. */
export const handlers = setOf(`constructor fetch alarm connect webSocketMessage webSocketClose webSocketError
  scheduled queue email tail then toJSON toString valueOf handleEvent`);

const frameworkMembers = setOf(`init options initialState state setState sql name server props messages storage alarms
  sockets schedule scheduleEvery cancelSchedule getSchedule getSchedules broadcast destroy retry stash start stop chat
  defaultPort requiredPorts sleepAfter envVars entrypoint enableInternet pingEndpoint getConnectionTags getModel
  getTools getSystemPrompt callbackOptions configuration nameFromRequest`);

export const belongsToFramework = (name) => frameworkMembers.has(name) || /^(on|should|before|after|validate)[A-Z]/.test(name);

/** Strings that the language, the runtime or its events give a meaning. */
export const platformStrings = setOf(`string number boolean object function undefined bigint symbol fulfilled rejected
  message close open error abort json text websocket`);

const library = dirname(ts.getDefaultLibFilePath({}));

/** The members of the language's, the web's and the platform's own objects. */
export const builtInMembers = new Set([
  ...readdirSync(library)
    .filter((name) => /^lib\.(es|webworker)/.test(name))
    .flatMap((name) =>
      [...readFileSync(join(library, name), "utf8").matchAll(/^ +(?:readonly )?(\w+)[?(<:]/gm)].map((it) => it[1]),
    ),
  ...setOf(`ctx env storage kv sql put list exec one raw toArray transaction transactionSync sync setAlarm getAlarm
    deleteAlarm deleteAll accept container monitor running destroy prepare first batch sendBatch ack retry wait
    retryCount isRetry rowsRead rowsWritten insert select where generate prefix limit tools hibernate idempotent`),
]);
