const environmentNames = ["staging", "production", "pre-view"];

/** A valid config in which each key that the analysis reads is set, overridden or left out by chance. */
export function randomConfig(random) {
  const some = (options) => options.filter(() => random.flip());
  const usesExports = random.below(3) === 0;
  const settings = () =>
    Object.fromEntries(
      some([
        ["name", random.pick(["one", "two"])],
        ["main", random.pick(["src/index.ts", "./worker.js"])],
        ["compatibility_date", random.pick(["2024-09-23", "2026-09-30", "2026-10-01"])],
        ["compatibility_flags", some(["nodejs_compat", "durable_object_io_tasks_prevent_eviction"])],
        [
          "observability",
          random.pick([
            { enabled: random.flip() },
            { logs: { enabled: random.flip() } },
            { enabled: random.flip(), logs: { enabled: random.flip() } },
            { traces: { enabled: true } },
          ]),
        ],
        [
          "durable_objects",
          {
            bindings: some([
              { name: "ROOM", class_name: "Room" },
              { name: "LOBBY", class_name: "Lobby" },
              { name: "THEIRS", class_name: "Theirs", script_name: random.pick(["other", "one", "one-staging"]) },
            ]),
          },
        ],
        usesExports
          ? [
              "exports",
              Object.fromEntries(
                some([
                  ["Room", { type: "durable-object", storage: random.pick(["sqlite", "legacy-kv"]) }],
                  ["Lobby", { type: "durable-object", storage: "sqlite" }],
                  ["Gone", { type: "durable-object", state: "deleted" }],
                ]),
              ),
            ]
          : [
              "migrations",
              [
                { tag: "v1", [random.pick(["new_classes", "new_sqlite_classes"])]: ["Room", "Hall", "Gone"] },
                ...some([
                  { tag: "v2", renamed_classes: [{ from: "Hall", to: "Lobby" }] },
                  { tag: "v3", deleted_classes: ["Gone"] },
                ]),
              ],
            ],
      ]),
    );
  return { ...settings(), env: Object.fromEntries(some(environmentNames).map((name) => [name, settings()])) };
}

/** With a comment, trailing commas and a duplicate key. */
export function asJsonc(config) {
  const members = JSON.stringify(config, null, "\t").replace(/([^[{,])\n/g, "$1, // more\n");
  return members.replace("{", '{ /* replaced below */ "env": { "never": {} },');
}

const isTable = (value) => typeof value === "object" && !Array.isArray(value);

/** Inline tables take several lines and a trailing comma, which is TOML 1.1. */
function inlineToml(value) {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(", ")}]`;
  if (!isTable(value)) return JSON.stringify(value);
  return `{\n${Object.entries(value)
    .map(([key, member]) => `  ${key} = ${inlineToml(member)}, # more\n`)
    .join("")}}`;
}

/** Each table is written inline or under a header, by chance. */
export function asToml(table, random, path = []) {
  let inline = "";
  let headed = "";
  for (const [key, value] of Object.entries(table)) {
    const inner = [...path, key];
    if (isTable(value) && random.flip()) headed += `[${inner.join(".")}]\n${asToml(value, random, inner)}`;
    else if (Array.isArray(value) && isTable(value[0]) && random.flip())
      for (const item of value) headed += `[[${inner.join(".")}]]\n${asToml(item, random, inner)}`;
    else inline += `${key} = ${inlineToml(value)}\n`;
  }
  return inline + headed;
}
