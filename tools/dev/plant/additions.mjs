// Faults to add to a real class. Real code has few places where a safeguard can be taken away, and these
// show whether the rest of a class, with its own alarms, helpers and bases, hides a fault from a rule.

const loop = "for (const page of pages) await fetch(page);";
const job = `async plantedWork(pages) { ${loop} await this.ctx.storage.put("planted", "done"); }`;
const handOff = (/** @type {string} */ start) =>
  `async submitPlanted(pages) { await this.ctx.storage.put("planted", "running"); ${start}; return { accepted: true }; } ${job}`;
const detached = handOff("this.ctx.waitUntil(this.plantedWork(pages))");

/**
 * `members` go at the top of the class. `statement` goes first in the method `into`, after any `super(...)`.
 * @typedef {{ rule: string, members?: string, into?: "constructor" | "alarm", statement?: string }} Addition
 * @type {Addition[]}
 */
export const additions = [
  { rule: "awaited-job", members: handOff("await this.plantedWork(pages)") },
  { rule: "single-wait-until", members: detached },
  { rule: "missing-watchdog", members: detached },
  // A `fetch` holds the object at any date, and a pause does not.
  { rule: "old-compatibility-date", members: detached.replace("fetch(page)", "scheduler.wait(page.delay)") },
  {
    rule: "uncleared-interval",
    members: "async submitPlanted(url) { const beat = setInterval(() => {}, 1000); await fetch(url); clearInterval(beat); }",
  },
  {
    rule: "unconditional-wake-append",
    into: "constructor",
    statement: "this.ctx.storage.put(`planted:${crypto.randomUUID()}`, { type: 'woken' });",
  },
  { rule: "startup-alarm", into: "constructor", statement: "this.ctx.storage.setAlarm(Date.now() + 60_000);" },
  {
    rule: "flat-retry",
    into: "alarm",
    statement: "try { await fetch('https://example.com'); } catch { return this.ctx.storage.setAlarm(Date.now() + 2000); }",
  },
];

const classHeading =
  /^export (?:default )?class (\w+)(?:<[^{]*?>)?\s+extends (?:DurableObject|Agent|AIChatAgent|Server|Container)\b[^;(]*?\{$/m;

/**
 * The first Durable Object class of a file.
 * @param {string} source
 * @returns {{ name: string, begin: number, body: string } | undefined}
 */
export function classIn(source) {
  const heading = classHeading.exec(source);
  if (!heading) return undefined;
  const begin = heading.index + heading[0].length;
  return { name: heading[1], begin, body: source.slice(begin, source.indexOf("\n}", begin)) };
}

/**
 * @param {string} source
 * @param {Addition} addition
 * @returns {string | undefined} nothing if the class lacks the method that the fault goes into
 */
export function add(source, { members, into, statement }) {
  const type = classIn(source);
  if (!type) return undefined;
  const openings = {
    constructor: /\bconstructor\([^)]*\)\s*\{\s*super\(.*\);?/,
    alarm: /\basync alarm\([^)]*\)[^{]*\{/,
  };
  const opening = into && openings[into].exec(type.body);
  if (into && !opening) return undefined;
  const at = type.begin + (opening ? opening.index + opening[0].length : 0);
  const code = (members ?? `; ${statement}`);
  return `${source.slice(0, at)} ${code}${source.slice(at)}`;
}
