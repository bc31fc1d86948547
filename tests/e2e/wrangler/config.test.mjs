// Compares the config in force with what Wrangler itself computes. Wrangler needs Node 22.19 or later.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { randomFor, seed } from "../random.mjs";
import { buildFolder, temporaryProject } from "../support.mjs";
import { asJsonc, asToml, randomConfig } from "./configs.mjs";

Object.assign(process.env, { WRANGLER_SEND_METRICS: "false", WRANGLER_LOG: "none", WRANGLER_WRITE_LOGS: "false" });
const wrangler = await import("wrangler");

function oursFor(paths) {
  const listing = execFileSync(join(buildFolder, "bin/list-environments"), { input: paths.join("\n"), encoding: "utf8" });
  return listing.trimEnd().split("\n").map(JSON.parse);
}

function theirsFor(path, env) {
  const config = wrangler.unstable_readConfig({ config: path, env: env || undefined }, { hideWarnings: true });
  const { observability } = config;
  return {
    name: config.name ?? "",
    main: config.main ?? "",
    date: config.compatibility_date ?? "",
    flags: config.compatibility_flags,
    logs: observability?.logs?.enabled ?? observability?.enabled ?? false,
    bindings: config.durable_objects.bindings.map(({ name, class_name, script_name = "" }) => [
      name,
      class_name,
      script_name === config.name ? "" : script_name,
    ]),
    usesSqlite: Object.fromEntries(
      wrangler.unstable_getDurableObjectClassNameToUseSQLiteMap(config.migrations, config.exports),
    ),
  };
}

function writeConfigs(t, entries) {
  const files = Object.fromEntries(entries.map(([extension, text], i) => [`${i}/wrangler.${extension}`, text]));
  const folder = temporaryProject(t, files);
  return Object.keys(files).map((path) => join(folder, path));
}

test(`random configs are read as Wrangler reads them (SEED=${seed})`, (t) => {
  const random = randomFor("configs");
  const configs = Array.from({ length: 300 }, () => randomConfig(random));
  const entries = configs.map((config) => {
    const extension = random.pick(["toml", "json", "jsonc"]);
    const text = extension === "toml" ? asToml(config, random) : asJsonc(config);
    return [extension, random.flip() ? text : `\uFEFF${text.replaceAll("\n", "\r\n")}`];
  });
  const paths = writeConfigs(t, entries);
  let compared = 0;
  oursFor(paths).forEach((environments, i) => {
    assert.deepEqual(Object.keys(environments).sort(), ["", ...Object.keys(configs[i].env)].sort(), entries[i][1]);
    for (const [name, ours] of Object.entries(environments)) {
      ours.main &&= resolve(dirname(paths[i]), ours.main);
      assert.deepEqual({ name, text: entries[i][1], read: ours }, { name, text: entries[i][1], read: theirsFor(paths[i], name) });
      compared++;
    }
  });
  t.diagnostic(`${compared} environments agree`);
});

test("text is refused exactly when Wrangler refuses it", (t) => {
  const entries = [
    ...["", "{", "{'name': 'a'}", '{name: "a"}', '{"name": "a",,}', "{,}", '{"name": "a"} x', '{"name": "a" "main": "b"}']
      .concat(['{"vars": {"a": 01}}', '{"vars": {"a": 1.}}', '{"vars": {"a": 1e+3}}', '{"vars": {"a": "\\x"}}'])
      .concat(['{"vars": {"a": "b\tc"}}', '{"vars": {"a": "\\ud83d\\ude00"}}', '{"vars": {"a": "//"}} // end', "{} /* open"])
      .concat(['{\r// comment\r"name": "a"\r}'])
      .map((text) => ["jsonc", text]),
    ...["", "name = a", "name = 'a'\nname = 'b'", "[vars]\n[vars]", 'vars.a = "\\e\\x41"', 'vars.a = "\\q"', "name = 'a"]
      .concat(["vars = { a = 1 }\nvars.b = 2", "vars.a = '''\n'''", "vars.a = 1_000", "vars.a = [1, 'b',]"])
      .map((text) => ["toml", text]),
  ];
  const paths = writeConfigs(t, entries);
  const wranglerTakes = (path) => {
    try {
      return Boolean(theirsFor(path, ""));
    } catch {
      return false;
    }
  };
  const ours = oursFor(paths);
  assert.deepEqual(
    entries.filter((_, i) => (ours[i] !== null) !== wranglerTakes(paths[i])),
    [],
  );
});
