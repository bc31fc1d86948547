import { buildSync } from "esbuild";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { writeFiles } from "../support.mjs";

const folder = fileURLToPath(new URL(".", import.meta.url));
const observer = readFileSync(`${folder}observer.mjs`, "utf8");
const peers = readFileSync(`${folder}peers.mjs`, "utf8");

const classesIn = (source) => [...source.matchAll(/^export class (\w+)/gm)].map(([, type]) => type);

/** The example together with the packages that it imports. */
function bundled(example, workspace) {
  writeFiles(workspace, { "src/index.js": "", ...example });
  return buildSync({
    entryPoints: [`${workspace}/src/index.js`],
    nodePaths: [`${folder}node_modules`],
    bundle: true,
    write: false,
    format: "esm",
    platform: "neutral",
    mainFields: ["module", "main"],
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:workers", "cloudflare:sockets", "cloudflare:workflows", "node:*"],
    alias: { path: "node:path", os: "node:os", "cloudflare:email": `${folder}email.mjs` },
  }).outputFiles[0].text;
}

/** For an example that shows no config. */
const defaults = { compatibility_date: "2026-10-01", compatibility_flags: [], migrations: [] };

function layOutSide({ name, example, upstreamPort }, workspace, version) {
  const source = example["src/index.js"] ?? "";
  const wrangler = { ...defaults, ...JSON.parse(example["wrangler.jsonc"] ?? "{}") };
  const own = classesIn(source);
  const bound = wrangler.durable_objects?.bindings.map((binding) => binding.class_name) ?? [];
  const classes = [...new Set([...own, ...bound, ...classesIn(peers)])];
  const hasSql = (type) => !wrangler.migrations.some((migration) => migration.new_classes?.includes(type));
  const bindingOf = (type) => type.toUpperCase();
  const modules = {
    "main.js": `
      import * as example from "example.js";
      import { callerOf, observed } from "observer.js";
      export * from "example.js";
      export * from "peers.js";
      ${own.map((type) => `export const ${type} = observed(example.${type});`).join("\n")}
      export default callerOf("${bindingOf(classes[0])}");`,
    "example.js": bundled(example, `${workspace}/${name}/example`),
    "peers.js": peers,
    "observer.js": observer,
  };
  return {
    files: [...Object.entries(modules), ["storage/.keep", ""]].map(([path, text]) => [`${name}/${path}`, text]),
    socket: `(name = "${name}", address = "127.0.0.1:0", http = (), service = "${name}")`,
    services: `
      (name = "${name}", worker = (
        modules = [${Object.keys(modules).map((path) => `(name = "${path}", esModule = embed "${name}/${path}")`)}],
        compatibilityDate = "${wrangler.compatibility_date}",
        compatibilityFlags = ${JSON.stringify(wrangler.compatibility_flags)},
        bindings = [
          (name = "SIDE", text = "${name}"),
          (name = "CF_VERSION_METADATA", json = "{\\"id\\": ${version}}"),
          ${classes.map((type) => `(name = "${bindingOf(type)}", durableObjectNamespace = "${type}")`)}],
        durableObjectNamespaces = [
          ${classes.map((type) => `(className = "${type}", uniqueKey = "${name}-${type}", enableSql = ${hasSql(type)})`)}],
        durableObjectStorage = (localDisk = "${name}-storage"),
        globalOutbound = "${name}-upstream")),
      (name = "${name}-storage", disk = (path = "${name}/storage", writable = true)),
      (name = "${name}-upstream", external = (address = "127.0.0.1:${upstreamPort}", http = ()))`,
  };
}

/**
 * The files from which one workerd serves each side as a Worker of its own. It listens on loopback, every
 * outbound request goes to that side's upstream port whatever its URL, and the network is denied.
 */
export function workerdProject(sides, workspace, version) {
  const layouts = sides.map((side) => layOutSide(side, workspace, version));
  return {
    ...Object.fromEntries(layouts.flatMap(({ files }) => files)),
    "config.capnp": `
      using Workerd = import "/workerd/workerd.capnp";
      const config :Workerd.Config = (
        services = [(name = "internet", network = (allow = [])), ${layouts.map(({ services }) => services)}],
        sockets = [${layouts.map(({ socket }) => socket)}]);`,
  };
}
