// Projects, and the usage that goes with them.
import { readCases } from "../../cases.mjs";
import { room, wranglerConfig } from "../../checkout.mjs";
import { temporaryProject } from "../../support.mjs";
import { namespace } from "./cloudflare.mjs";

/** The Worker `topics`, whose class `Topic` has three wake loops. */
export const incidentFiles = readCases().find((it) => it.name === "wake/incident").files;

/** 16,000 objects in twelve previews, which wake every 10 s from hour 0 on. */
export function incident(nameOf = (i) => ["topics", { preview: `pr-${i}` }]) {
  return Array.from({ length: 12 }, (_, i) => {
    const objects = i === 0 ? 1700 : 1300;
    const [script, more] = nameOf(i);
    const usage = { objects, requests: { alarm: objects * 360 }, rowsRead: objects * 1800, rowsWritten: objects * 720 };
    return namespace(script, "Topic", (hour) => (hour >= 0 ? usage : undefined), more);
  });
}

/** Objects that work for as long as they are in memory. */
export const working = (objects, more) => ({ objects, requests: { http: objects * 3600 }, millisecondsEach: 1000, ...more });

/** The Worker `chat`, with a class for each name. Those that start with `Leaky` leave an interval running. */
export function chatFiles(classes = ["Room"], config = {}) {
  return {
    "wrangler.json": JSON.stringify({ ...JSON.parse(wranglerConfig(classes)), ...config }, null, 2),
    "src/index.ts": classes.map((it) => `export { ${it} } from "./${it}";\n`).join("") + "export default { fetch: () => new Response() };\n",
    ...Object.fromEntries(classes.map((it) => [`src/${it}.ts`, room(it.startsWith("Leaky"), it)])),
  };
}

export const chat = (test, ...args) => temporaryProject(test, chatFiles(...args));

/** An account whose only namespace is `Room` of `chat`. */
export const oneRoom = (usage = () => working(1), more = {}) => ({ namespaces: [namespace("chat", "Room", usage, more)] });

/** Each runaway of a report, as "kind class". */
export const runawaysIn = (report) => report.runaways.map((it) => [it.kind, ...it.classes].join(" "));

/** A text report with its wrapped lines joined. */
export const unwrapped = (text) => text.replace(/\n {2,}(?![- ])/g, " ");
