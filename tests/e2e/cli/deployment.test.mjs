// The ways that repositories spell a deploy, on both sides of "never deployed".
import assert from "node:assert/strict";
import { test } from "node:test";
import { durableTidy, temporaryProject } from "../support.mjs";

const config = (rest = "", name = "tally") => `name = "${name}"
main = "src/index.js"
compatibility_date = "2026-11-03"
durable_objects.bindings = [{ name = "TALLY", class_name = "Tally" }]
${rest}
`;
const heading = 'import { DurableObject } from "cloudflare:workers";\n';
const code = `${heading}export class Tally extends DurableObject {}
export default { fetch: (request, env) => env.TALLY.getByName("a").fetch(request) };
`;
const worker = { "wrangler.toml": config(), "src/index.js": code };
const manifest = (fields) => ({ "package.json": JSON.stringify(fields) });
const scripts = (...commands) => manifest({ name: "tally", scripts: { ...commands } });
const workflow = (...lines) => ({
  ".github/workflows/ship.yml": `jobs:\n  ship:\n    steps:\n      ${lines.join("\n      ")}\n`,
});
const below = (folder, files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

/** Each row is a title, the files to add to the project, and perhaps arguments. */
function table(subject, rule, project, reason, { never, deployed }) {
  for (const row of [...never, ...deployed]) {
    const [title, files, args = []] = row;
    test(`${subject} is ${never.includes(row) ? "never deployed" : "deployed"}: ${title}`, (t) => {
      const { stdout } = durableTidy(["--format", "json", ...args], { cwd: temporaryProject(t, { ...project, ...files }) });
      const findings = JSON.parse(stdout).findings.filter((it) => it.rule === rule);
      assert.deepEqual(
        findings.map((it) => [it.severity === "note", reason.test(it.message)]),
        [[never.includes(row), never.includes(row)]],
      );
    });
  }
}

const withBare = { ...worker, "wrangler.toml": config('[env.live]\nname = "tally-live"') };
const action = ["- uses: cloudflare/wrangler-action@v3", "  with:"];
const also = (files) => ({ ...scripts("wrangler deploy"), ...files });

table("an environment", "missing-env-binding", withBare, /`live` (is a bare placeholder|binds no objects)/, {
  never: [
    ["a script deploys the top level", scripts("npm run build && wrangler deploy --minify")],
    ["a variable inside an argument", scripts('wrangler deploy --define SHA:"$SHA" --var AT=$NOW')],
    ["it has only variables", also({ "wrangler.toml": config("[env.live]\nvars = { A = 1 }") })],
    ["it has a route and no objects", also({ "wrangler.toml": config('[env.live]\nroute = "tally.example/*"') })],
    ["it is only served", scripts("wrangler dev --env live", 'wrangler deploy --env=""')],
    ["a workflow deploys another", workflow("- run: npx wrangler@4 deploy -e staging")],
    ["the action deploys another", workflow(...action, "    environment: staging")],
    ["a shell script with other variables", { "ship.sh": 'set -e\necho -e "$A"\nwrangler deploy \\\n  --message "$SHA"\n' }],
  ],
  deployed: [
    ["no script deploys", scripts("wrangler dev")],
    ["only a dry run", scripts("wrangler deploy --dry-run")],
    ["only another package deploys", below("site", scripts("wrangler deploy"))],
    ["the deploy is in another folder", scripts("cd site && wrangler deploy")],
    ["the deploy is of another config", scripts("wrangler deploy -c wrangler.site.toml")],
    [
      "it binds one of two objects",
      also({
        "wrangler.toml": config('[env.live]\ndurable_objects.bindings = [{ name = "SPARE", class_name = "Tally" }]').replace(
          "[{",
          '[{ name = "SPARE", class_name = "Tally" }, {',
        ),
      }),
    ],
    ["by name", scripts("wrangler deploy", "wrangler versions upload --env='live'")],
    ["through another script", also(workflow("- run: pnpm run 0 -- --env live"))],
    ["by the variable that Vite reads", scripts("CLOUDFLARE_ENV=live vite build && wrangler deploy")],
    ["by a workflow's input", also(workflow("- run: npx wrangler deploy --env ${{ inputs.stage }}"))],
    ["on a folded line", workflow("- run: >", "    npx wrangler deploy", "    --env live")],
    ["by the action", workflow(...action, "    environment: live")],
    ["by the action's command", workflow(...action, "    command: deploy -e live")],
    ["by a Makefile's variable", { Makefile: "ship:\n\twrangler deploy -e $(STAGE)\n" }],
    ["by a shell script's arguments", { "ship.sh": 'wrangler deploy --minify "$@"\n' }],
    ["by a program", also({ "ship.mjs": 'spawn("wrangler", ["deploy", "--env", stage]);' })],
    ["by hand, as the README says", also({ "README.md": "Run `wrangler deploy --env live`.\n" })],
    ["its logs are read", scripts("wrangler deploy", "wrangler tail --env live")],
    ["the config is named", scripts("wrangler deploy"), ["wrangler.toml"]],
  ],
});

const inApp = below("apps/api", { ...withBare, ...manifest({ name: "@shop/api" }) });
table("an environment in a monorepo", "missing-env-binding", inApp, /bare placeholder/, {
  never: [
    ["by a filter", workflow("- run: pnpm --filter @shop/api exec wrangler deploy")],
    ["by the working folder", workflow("- run: npx wrangler deploy", "  working-directory: apps/api")],
    [
      "another app deploys its own",
      { ...scripts("cd apps/api && wrangler deploy"), ...below("apps/site", scripts("wrangler deploy -e live")) },
    ],
    ["by --cwd", scripts("wrangler deploy --cwd apps/api")],
    ["by its path", scripts("wrangler deploy --config=./apps/api/wrangler.toml")],
  ],
  deployed: [
    ["only another app is", workflow("- run: pnpm --filter @shop/site exec wrangler deploy")],
    [
      "from a neighbour",
      { ...scripts("cd apps/api && wrangler deploy"), ...below("ops", scripts("cd ../apps/api && wrangler deploy -e live")) },
    ],
  ],
});

const broken = (name) => config('compatibility_flags = "none"', name);
const serve = "wrangler dev -c wrangler.local.toml";
const vitest = (path) => ({ "vitest.config.js": `export default { wrangler: { configPath: "./${path}" } };` });

table("a second config", "invalid-config", { ...worker, "wrangler.local.toml": broken() }, /never deploys it/, {
  never: [
    ["it is only served", scripts(serve)],
    [
      "also its types and local database",
      scripts(serve, "wrangler types -c wrangler.local.toml", "wrangler d1 execute db --local -c wrangler.local.toml"),
    ],
    ["it is only tested", vitest("wrangler.local.toml")],
  ],
  deployed: [
    ["nothing names it", scripts("wrangler deploy")],
    ["it is served remotely", scripts(`${serve} --remote`)],
    ["only a comment serves it", { "run.sh": `# ${serve}\n` }],
    ["a workflow deploys it", { ...scripts(serve), ...workflow("- run: wrangler deploy -c wrangler.local.toml") }],
    ["a deploy takes any config", scripts(serve, "wrangler deploy -c wrangler.$STAGE.toml")],
    ["it is copied", scripts(serve, "cp wrangler.local.toml out.toml")],
    [
      "another Worker calls it",
      { ...scripts(serve), "wrangler.toml": config('services = [{ binding = "T", service = "tally" }]', "front") },
    ],
    ["it is named", scripts(serve), ["wrangler.local.toml"]],
  ],
});

table("the only config", "invalid-config", { "src/index.js": code, ...vitest("wrangler.toml") }, /the test runner/, {
  never: [["it is a test Worker's", { "wrangler.toml": broken("tally-test"), ...scripts("vitest") }]],
  deployed: [
    [
      "it is served and tested, as under Workers Builds",
      { "wrangler.toml": broken(), ...scripts("wrangler dev -c wrangler.toml") },
    ],
    ["the product's name ends in test", { "wrangler.toml": broken("speed-test"), ...manifest({ name: "speed-test" }) }],
    ["a test Worker has a deploy", { "wrangler.toml": broken("tally-test"), ...scripts("wrangler deploy") }],
    ["it has another file name", { "wrangler.local.toml": broken(), ...scripts(serve) }],
  ],
});

const buoy = `${heading}export class Buoy extends DurableObject { start() { setInterval(() => console.log(1), 1000); } }`;
const library = manifest({ name: "floats", exports: "./dist/index.js" });
const entry = { "extra/entry.js": 'export { Buoy } from "./buoy.js";\nexport default {};' };

table("a class", "uncleared-interval", { ...worker, "extra/buoy.js": buoy }, /hosts `Buoy`, and no package exports it/, {
  never: [
    ["no config hosts it", {}],
    ["the library does not import it", library],
    ["an entry point that no config names exports it", entry],
    ...[
      ["a comment speaks of facets", '// Unlike facets, "Buoy" is not in ctx.exports.Buoy or a subAgent.'],
      ["a message speaks of facets", 'console.log("no facets for Buoy", "ctx.exports.Buoy");'],
      ["a logger has its name", 'export const log = console.log.bind(null, "Buoy");'],
      ["a variable's name has the word", 'import { Buoy } from "../extra/buoy.js";\nexport const subAgents = [Buoy], facets = 0;'],
      ["a tool is given another class", 'console.log("Buoy");\nexport const binding = { className: "Tally" };'],
    ].map(([title, text]) => [title, { ...entry, "src/other.js": text }]),
    ["a comment in the library names its file", { ...library, "lib/index.js": '// See "../extra/buoy.js".' }],
    ["the library imports another file of that name", { ...library, "lib/index.js": 'export * from "./buoy.js";', "lib/buoy.js": "" }],
    ["the library's description has the word", manifest({ description: "a buoy", exports: "./dist/index.js" })],
    ["only a comment in an entry point names it", { "extra/entry.js": "// Buoy\nexport default {};", ".gitignore": "wrangler.live.toml\n" }],
    ["only a comment in Terraform names it", { ...entry, "infra/main.tf": '# class_name = "Buoy"' }],
    ["a template names it, and no entry point exports it", { "wrangler.toml.example": 'class_name = "Buoy"' }],
    [
      "only a local config hosts it",
      {
        ...scripts(serve, "wrangler deploy"),
        "wrangler.local.toml": config().replace("src/index", "extra/buoy").replace('"Tally"', '"Buoy"'),
      },
    ],
  ],
  deployed: [
    ["the library exports it", { ...library, "lib/index.js": 'export * from "../extra/buoy.js";' }],
    ["its package has no config", below("extra", manifest({ name: "extra" }))],
    ["a config is kept out of git", { ...entry, ".gitignore": "wrangler.live.toml\n" }],
    ["a config is generated", { ...entry, ...scripts("wrangler deploy -c generated.toml") }],
    ["a template names it", { ...entry, "wrangler.toml.example": 'class_name = "Buoy"' }],
    ["Terraform names it", { ...entry, "infra/main.tf": 'class_name = "Buoy"' }],
    ["a config does not parse", { "wrangler.live.json": "{" }],
    ["it is bound but not exported", { "wrangler.toml": config().replace('"Tally"', '"Buoy"') }],
    [
      "it runs as a facet",
      { ...entry, "src/facet.js": 'export const open = (ctx) => ctx.facets.get("a", () => ({ class: ctx.exports.Buoy }));' },
    ],
    ...[
      ["it is a sub-agent", 'import { Buoy as Float } from "../extra/buoy.js";\nexport const open = (agent) => agent.subAgent(Float, "a");'],
      ["it is an agent's tool", 'import { agentTool as wrap } from "agents/agent-tools";\nimport { Buoy } from "../extra/buoy.js";\nwrap(Buoy);'],
      ["it is looked up by a constant", 'const KIND = `Buoy`;\nexport const open = (ctx) => ctx.exports[KIND];'],
      ["it is looked up from a list", 'export const open = (ctx) => ["Buoy"].map((it) => ctx.exports[it]);'],
      ["a tool is given its name", 'export const binding = { className: "Buoy" };'],
    ].map(([title, text]) => [title, { ...entry, "src/other.js": text }]),
    ["the library lists what is built from it", manifest({ exports: { "./float": "./dist/buoy.js" } })],
    ["its file is named", {}, ["extra/buoy.js"]],
  ],
});

table(
  "a library's config",
  "unexported-class",
  { ...worker, ...library, "src/index.js": "export const size = 1;" },
  /a library's sample/,
  {
    never: [
      ["it leads to no Worker", {}],
      ["only a comment adds a listener", { "src/index.js": "// Call addEventListener.\nexport const size = 1;" }],
    ],
    deployed: [
      ["`main` adds a listener", { "src/index.js": 'export const size = 1;\nself.addEventListener("fetch", () => {});' }],
      ["`main` has a handler", { "src/index.js": "export default { fetch: () => new Response() };" }],
      ["a workflow deploys it", workflow(...action)],
      ["the package is private", manifest({ private: true, exports: "./src/index.js" })],
    ],
  },
);
