import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import validator from "@microsoft/sarif-multitool";
import { durableTidy, repository, temporaryProject, writeFiles } from "../support.mjs";
import { GitHub } from "./support/github.mjs";
import { lineHashes } from "./support/line_hashes.mjs";
import { config, fixableLeak, historyOf, leak, loop, room } from "./support/project.mjs";
import { commandsIn, parse } from "./support/rendering.mjs";

const oddPath = "odd/a,b: 100% é#.ts";
const oddFiles = {
  "odd/wrangler.jsonc": config({ main: oddPath.slice(4), compatibility_date: "2026-04-15", env: { "{0} [a](b)": {} } }),
  [oddPath]: room(fixableLeak.replace("const", '"😀"; const'), loop, leak()),
};

/** The demo, and a Worker with awkward names and with fixes. */
function project(t) {
  const cwd = temporaryProject(t, oddFiles);
  cpSync(join(repository, "testdata/demo"), join(cwd, "demo"), { recursive: true });
  return cwd;
}

const findingsAs = (cwd, format) => durableTidy(["--select", "all", "--format", format], { cwd });

/** For each format, its findings as [path, line, rule, severity]. */
const readers = {
  json: (text) => JSON.parse(text).findings.map((it) => [it.path, it.line, it.rule, it.severity]),
  concise: (text) => [...text.matchAll(/^(.*):(\d+):\d+: (\w+)\[(.*?)\]/gm)].map((it) => [it[1], Number(it[2]), it[4], it[3]]),
  github: (text) => commandsIn(text).map((it) => [it.file, Number(it.line), it.title, it.name.replace("notice", "note")]),
  gitlab: (text) =>
    JSON.parse(text).map(({ location, check_name: rule, severity }) => [location.path, location.lines.begin, rule, { critical: "error", major: "warning", info: "note" }[severity]]),
  sarif: (text) =>
    JSON.parse(text).runs[0].results.map(({ locations: [{ physicalLocation: at }], ruleId, level }) => [decodeURIComponent(at.artifactLocation.uri), at.region.startLine, ruleId, level]),
  text: (text) => [
    ...readers.concise(text),
    ...[...text.matchAll(/^(\w+)\[(.*?)\]: .*\n *--> (.*):(\d+):\d+$/gm)].map((it) => [it[3], Number(it[4]), it[2], it[1]]),
  ],
};

async function assertSameFindings(render) {
  const expected = readers.json((await render("json")).stdout).sort();
  assert.ok(expected.filter(([path]) => path === oddPath).length >= 3);
  for (const [format, read] of Object.entries(readers)) {
    const { status, stdout } = await render(format);
    assert.deepEqual([status, read(stdout).sort()], [1, expected], format);
  }
}

test("all formats of check carry the same findings", (t) => {
  const cwd = project(t);
  return assertSameFindings((format) => findingsAs(cwd, format));
});

test("all formats of review carry the same findings", async (t) => {
  const forge = await GitHub.open(t, historyOf(t, {}, oddFiles));
  await assertSameFindings((format) => forge.review(["--format", format]));
});

test("SARIF and Code Quality carry the fingerprints, and SARIF the help, evidence and fixes", (t) => {
  const cwd = project(t);
  const [{ findings }, { runs }, quality] = ["json", "sarif", "gitlab"].map((it) => JSON.parse(findingsAs(cwd, it).stdout));
  const regionOf = (it) => ({ startLine: it.line, startColumn: it.column, endLine: it.endLine, endColumn: it.endColumn });
  assert.ok(findings.some((it) => it.fixes.length > 0) && findings.some((it) => it.evidence.length > 1));
  findings.forEach((finding, index) => {
    const result = runs[0].results[index];
    assert.equal(quality[index].fingerprint, finding.fingerprint);
    assert.equal(result.partialFingerprints["durableTidy/v1"], finding.fingerprint);
    assert.deepEqual(result.locations[0].physicalLocation.region, regionOf(finding));
    const steps = result.codeFlows?.[0].threadFlows[0].locations ?? [];
    assert.deepEqual(steps.map((it) => it.location.physicalLocation.region), finding.evidence.map(regionOf));
    assert.deepEqual(
      (result.fixes ?? []).map((fix) => fix.artifactChanges.flatMap((it) => it.replacements)),
      finding.fixes.map((fix) => fix.edits.map((it) => ({ deletedRegion: regionOf(it), insertedContent: { text: it.text } }))),
    );
    const rule = runs[0].tool.driver.rules[result.ruleIndex];
    assert.equal(rule.id, finding.rule);
  });
});

test("a rule's page has no relative link in SARIF or from `explain`, and loses nothing else", (t) => {
  const { rules } = JSON.parse(findingsAs(temporaryProject(t), "sarif").stdout).runs[0].tool.driver;
  for (const { id, help } of rules) {
    const page = readFileSync(join(repository, `docs/rules/${id}.md`), "utf8");
    assert.deepEqual(parse(help.markdown).links.filter((it) => !URL.canParse(it)), [], id);
    assert.deepEqual(parse(help.markdown).fences, parse(page).fences, id);
    assert.deepEqual(page.split(/\[[^\]]*\]\(.*?\)/).filter((it) => !help.markdown.includes(it)), [], id);
    assert.deepEqual([help.text, durableTidy(["explain", id]).stdout], [help.markdown, help.markdown]);
  }
  const { markdown } = rules.find((it) => it.id === "awaited-job").help;
  assert.match(markdown, /\(`durable-tidy explain missing-watchdog`\)/);
  assert.match(markdown, /\(durable-tidy's `docs\/rules\.md`\)/);
});

test("SARIF has the line hashes of code scanning", (t) => {
  const twice = leak() + "  // the same words\n".repeat(10);
  const plain = room(twice, twice.replace("watch()", "look()"), leak("é😀"));
  const endsEarly = `${plain.split("export")[0]}export class Room extends DurableObject { go() { setInterval(() => {}, 30_000); } }`;
  for (const text of [plain, plain.replaceAll("\n", "\r\n").replaceAll("  ", "\t"), `\ufeff${endsEarly.replaceAll("\n", "")}`, endsEarly]) {
    const cwd = temporaryProject(t, { "wrangler.jsonc": config(), "src/room.ts": text });
    const { results } = JSON.parse(durableTidy(["--select", "uncleared-interval", "--format", "sarif"], { cwd }).stdout).runs[0];
    assert.ok(results.length > 0);
    for (const { partialFingerprints, locations } of results)
      assert.equal(partialFingerprints.primaryLocationLineHash, lineHashes(text)[locations[0].physicalLocation.region.startLine - 1]);
  }
  // Values that github/codeql-action's own tests expect.
  assert.deepEqual(lineHashes(""), ["c129715d7a2bc9a3:1"]);
  assert.equal(lineHashes(" a\nb\n  \t\tc\n d")[1], "54703d4cd895b18:1");
  assert.equal(lineHashes("Lorem ipsum dolor sit amet.\n".repeat(10))[5], "a7f2ff13bc495cf2:6");
});

test("SARIF passes Microsoft's validator", (t) => {
  const report = findingsAs(project(t), "sarif").stdout;
  const cwd = temporaryProject(t);
  writeFiles(cwd, {
    "findings.sarif": report,
    "empty.sarif": findingsAs(cwd, "sarif").stdout,
    "broken.sarif": report.replace(/"ruleIndex": \d+/, '"ruleIndex": 999'),
  });
  // npm's install scripts, which would do this, are not run.
  chmodSync(validator, 0o755);
  const env = { ...process.env, DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1" };
  const files = ["findings.sarif", "empty.sarif", "broken.sarif"];
  const { stdout, stderr } = spawnSync(validator, ["validate", ...files, "--output", "verdict.json"], { cwd, env, encoding: "utf8" });
  const [verdict] = JSON.parse(readFileSync(join(cwd, "verdict.json"), "utf8")).runs;
  // It advises a link to the tool's home page, and there is none.
  const results = verdict.results.filter((it) => !(it.ruleId === "SARIF2005" && /nformationUri/.test(it.message.id)));
  const complaints = results.map((it) => [it.locations[0].physicalLocation.artifactLocation.uri.split("/").pop(), it.ruleId]);
  assert.deepEqual(complaints, [["broken.sarif", "SARIF1009"]], stdout + stderr);
});
