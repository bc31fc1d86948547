// Runs one of the test's own config scripts through its package, in the current folder, and writes the Workers
// that it deploys to oracle.json as Wrangler configs.
import { readFileSync, writeFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { Socket } from "node:net";
import { relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";

Socket.prototype.connect = () => {
  throw new Error("an oracle must not use the network");
};

const oracles = {
  async "cloudflare.config.ts"(script) {
    const { convertToWranglerConfig, loadAndParseConfig } = await import("@cloudflare/config");
    const { result } = await loadAndParseConfig(resolve(script), { mode: undefined, isPreview: false });
    if (!result.success) throw result.error;
    const config = convertToWranglerConfig(result.data);
    return [{ ...config, main: relative(".", config.main) }];
  },

  async "vite.config.ts"() {
    const { createBuilder } = await import("vite");
    // Each sample Worker has one source file, so that is its entry point.
    const entries = {};
    const noteEntry = {
      name: "note-entry",
      transform(code, id) {
        if (id.startsWith(resolve("src"))) entries[this.environment.name] = relative(".", id);
      },
    };
    await (await createBuilder({ logLevel: "error", plugins: [noteEntry] })).buildApp();
    return Object.entries(entries).map(([name, main]) => ({
      ...JSON.parse(readFileSync(`dist/${name}/wrangler.json`, "utf8")),
      main,
    }));
  },

  async "alchemy.run.ts"(script) {
    const standIn = new URL("alchemy.mjs", import.meta.url).href;
    registerHooks({
      resolve: (specifier, context, next) => next(specifier === "alchemy/cloudflare" ? standIn : specifier, context),
    });
    await import(pathToFileURL(resolve(script)).href);
    return (await import(standIn)).deployed;
  },
};

const script = process.argv[2];
writeFileSync("oracle.json", JSON.stringify(await oracles[script](script)));
