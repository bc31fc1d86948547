import { History } from "./history.mjs";

/** A Wrangler config for the class `Room`, with `changes` made to it. */
export function config(changes = {}) {
  const settings = {
    name: "chat",
    main: "src/room.ts",
    compatibility_date: "2026-10-01",
    observability: { enabled: true },
    durable_objects: { bindings: [{ name: "ROOM", class_name: "Room" }] },
    migrations: [{ tag: "v1", new_sqlite_classes: ["Room"] }],
    ...changes,
  };
  return `${JSON.stringify(settings, null, 2)}\n`;
}

/** The class `Room`. Its members are far enough apart for each to have a hunk of its own. */
export function room(...members) {
  const spacer = (index) => `  count${index}() {\n${"    this.count += 1;\n".repeat(6)}  }\n`;
  const body = Array.from({ length: Math.max(members.length, 3) }, (_, index) => (members[index] ?? "") + spacer(index));
  return `import { DurableObject } from "cloudflare:workers";\n\nexport class Room extends DurableObject {\n  count = 0;\n${body.join("")}}\n`;
}

/** A member with an `uncleared-interval` that has no fix. */
export const leak = (name = "watch") => `  ${name}() {\n    setInterval(() => console.log("${name}"), 30_000);\n  }\n`;

/** A member with an `uncleared-interval` whose fix spans several lines. */
export const fixableLeak = `  async send(url: string) {
    const beat = setInterval(() => console.log(\`beat\`), 1000);
    await fetch(url);
    clearInterval(beat);
  }
`;

/** Members with an `endless-alarm`. */
export const loop = `  async start() {
    await this.ctx.storage.setAlarm(Date.now() + 10_000);
  }
  async alarm() {
    await this.ctx.storage.setAlarm(Date.now() + 10_000);
  }
`;

export const lineOf = (text, part) => text.slice(0, text.indexOf(part)).split("\n").length;

/** A history whose main branch has a clean Worker with `before` written over it, and whose topic has `after`. */
export function historyOf(test, before, after) {
  const history = new History(test, { "wrangler.jsonc": config(), "src/room.ts": room(), ...before });
  history.commit(after);
  return history;
}
