// Layouts as oracle.mjs describes them. The first candidate is the one that the import means.

const options = (compilerOptions, rest) => ({ compilerOptions, ...rest });
const paths = (map, rest) => options({ paths: map }, rest);
const passesOn = (specifier) => `export { start } from "${specifier}";\n`;

/** An import of a name that app/tsconfig.json decides. */
const byTsconfig = (specifier, tsconfig, candidates, files) => ({
  import: specifier,
  candidates,
  files: { "app/tsconfig.json": tsconfig, ...files },
});

/** An import that app/package.json decides. */
const byManifest = (specifier, manifest, candidates, files) => ({
  import: specifier,
  candidates,
  files: { "app/package.json": manifest, ...files },
});

/** An import from the package in kit/, which a package manager has linked. */
const fromKit = (specifier, manifest, candidates, { name = "kit", wanted = "workspace:*", files } = {}) => ({
  import: specifier,
  candidates,
  files: {
    "app/package.json": { dependencies: { [name]: wanted } },
    "kit/package.json": { name: "kit", version: "1.2.0", ...manifest },
    ...files,
  },
  links: { [`node_modules/${name}`]: "kit" },
});

const beside = (specifier, ...names) => ({ import: specifier, candidates: names.map((it) => `app/src/${it}`) });

const extendingKit = (specifier, manifest, path) =>
  fromKit("@/h", manifest, ["kit/h.ts", "app/h.ts"], {
    files: { "app/tsconfig.json": { extends: specifier }, [`kit/${path}`]: paths({ "@/*": ["./*"] }) },
  });

export const layouts = {
  ".tsx before .ts": beside("./h", "h.tsx", "h.ts", "h.jsx", "h.js"),
  ".jsx before .js": beside("./h", "h.jsx", "h.js", "h.mts"),
  ".js means itself first": beside("./h.js", "h.js", "h.ts"),
  ".js for .ts before .tsx": beside("./h.js", "h.ts", "h.tsx"),
  ".mjs for .mts": beside("./h.mjs", "h.mts", "h.ts"),
  ".cjs for .cts": beside("./h.cjs", "h.cts", "h.ts", "h.js"),
  "a file before a folder": beside("./h", "h.js", "h/index.ts"),
  "an index before .mts": beside("./h", "h/index.tsx", "h/index.ts", "h.mts"),
  "a trailing slash": beside("./h/", "h/index.ts", "h.ts"),
  "the folder above": { import: "..", candidates: ["app/index.ts", "app.ts"] },
  "a name that starts with a dot": byTsconfig(".gen/h", paths({ ".gen/*": ["./made/*"] }), ["app/made/h.ts", "app/src/.gen/h.ts"]),
  "a folder's own main": {
    ...beside("./h", "h/main.ts", "h/index.ts"),
    files: { "app/src/h/package.json": { main: "main" } },
  },
  "a folder's module before its main": {
    ...beside("./h", "h/esm/index.js", "h/main.js"),
    files: { "app/src/h/package.json": { main: "main.js", module: "esm" } },
  },
  "a template in import()": { statement: "const { start } = await import(`./h`);", candidates: ["app/src/h.ts"] },
  "a template in require()": { statement: "const { start } = require(`./h`);", candidates: ["app/src/h.ts"] },

  "a relative import in a linked file": {
    import: "./link",
    candidates: ["shared/h.ts", "app/src/h.ts"],
    files: { "shared/real.ts": passesOn("./h") },
    links: { "app/src/link.ts": "shared/real.ts" },
  },
  "an import out of a linked folder": {
    import: "./link/a",
    candidates: ["shared/h.ts", "app/src/h.ts"],
    files: { "shared/deep/a.ts": passesOn("../h") },
    links: { "app/src/link": "shared/deep" },
  },

  "Wrangler's tsconfig": {
    ...byTsconfig("@/h", paths({ "@/*": ["./b/*"] }), ["app/a/h.ts", "app/b/h.ts"], {
      "app/config/worker.json": paths({ "@/*": ["../a/*"] }),
    }),
    wrangler: { tsconfig: "config/worker.json" },
  },
  "Wrangler's tsconfig outside its folder": {
    import: "../../shared/a",
    candidates: ["app/h.ts", "shared/h.ts"],
    files: {
      "shared/a.ts": passesOn("@/h"),
      "shared/tsconfig.json": paths({ "@/*": ["./*"] }),
      "app/worker.json": paths({ "@/*": ["./*"] }),
    },
    wrangler: { tsconfig: "worker.json" },
  },
  "jsconfig, if it is nearer": {
    import: "@/h",
    candidates: ["app/h.js", "h.js"],
    files: { "app/jsconfig.json": paths({ "@/*": ["./*"] }), "tsconfig.json": paths({ "@/*": ["./*"] }) },
  },
  "inherited paths under the own baseUrl": byTsconfig("@/h", options({ baseUrl: "src" }, { extends: "../base" }), ["app/src/a/h.ts", "a/h.ts"], {
    "base.json": paths({ "@/*": ["./a/*"] }),
  }),
  "own paths under an inherited baseUrl": byTsconfig("@/h", paths({ "@/*": ["./a/*"] }, { extends: "../base.json" }), ["a/h.ts", "app/a/h.ts"], {
    "base.json": options({ baseUrl: "." }),
  }),
  "inherited paths before the own baseUrl": byTsconfig("h", options({ baseUrl: "." }, { extends: "../base" }), ["app/a.ts", "app/h.ts"], {
    "base.json": paths({ h: ["./a"] }),
  }),
  "own paths replace inherited ones": byTsconfig("h", options({ baseUrl: ".", paths: {} }, { extends: "../base" }), ["app/h.ts", "app/a.ts"], {
    "base.json": paths({ h: ["./a"] }),
  }),
  "${configDir} in paths": byTsconfig("@/h", { extends: "../base" }, ["app/src/h.ts", "src/h.ts"], {
    "base.json": paths({ "@/*": ["${configDir}/src/*"] }),
  }),
  "${configDir} in baseUrl": byTsconfig("h", { extends: "../base" }, ["app/h.ts", "h.ts"], {
    "base.json": options({ baseUrl: "${configDir}" }),
  }),
  "the last of a list of extends": byTsconfig("h", { extends: ["../a.json", "../b.json"] }, ["b.ts", "a.ts"], {
    "a.json": paths({ h: ["./a.ts"] }),
    "b.json": paths({ h: ["./b.ts"] }),
  }),
  "extends of a folder": byTsconfig("h", { extends: ".." }, ["a.ts"], { "tsconfig.json": paths({ h: ["./a"] }) }),
  "extends of a package": extendingKit("kit", {}, "tsconfig.json"),
  "extends of a file in a package": extendingKit("kit/base", {}, "base.json"),
  "extends through a package's exports": extendingKit("kit/worker", { exports: { "./worker": "./base.json" } }, "base.json"),
  "extends through a package's tsconfig field": extendingKit("kit", { tsconfig: "base.json" }, "base.json"),
  "extends of an installed package": byTsconfig("@/h", { extends: "@acme/config/base.json" }, ["app/src/h.ts"], {
    "node_modules/@acme/config/base.json": paths({ "@/*": ["${configDir}/src/*"] }),
  }),
  "a pattern with a colon": byTsconfig("app:h", paths({ "app:*": ["./src/*"] }), ["app/src/h.ts"]),
  "a pattern with a slash in front": byTsconfig("/@/h", paths({ "/@/*": ["./src/*"] }), ["app/src/h.ts"]),
  "two patterns with one prefix": byTsconfig("@/h.job", paths({ "@/*": ["./a/*"], "@/*.job": ["./b/*"] }), ["app/b/h.ts", "app/a/h.job.ts"]),
  "an exact key before a pattern": byTsconfig("@/h", paths({ "@/h*": ["./a*"], "@/h": ["./b"] }), ["app/b.ts", "app/a.ts"]),
  "paths into build/": byTsconfig("@/h", paths({ "@/*": ["./build/*"] }), ["app/build/h.js", "app/src/h.ts"]),
  "paths past a declaration": byTsconfig("h", paths({ h: ["./a.d.ts", "./b.ts"] }), ["app/b.ts", "app/a.ts"], { "app/a.d.ts": "" }),
  "paths before imports": byTsconfig("#h", paths({ "#h": ["./a.ts"] }), ["app/a.ts", "app/b.ts"], {
    "app/package.json": { imports: { "#h": "./b.ts" } },
  }),

  "imports in the order written": byManifest("#h", { imports: { "#h": { browser: "./a.ts", workerd: "./b.ts" } } }, ["app/a.ts", "app/b.ts"]),
  "imports past other conditions": byManifest("#h", { imports: { "#h": { node: "./b.ts", types: "./b.ts", default: "./a.ts" } } }, ["app/a.ts", "app/b.ts"]),
  "imports with a pattern": byManifest("#x/h.js", { imports: { "#x/*": "./b/*", "#x/*.js": "./a/*/*.js" } }, ["app/a/h/h.ts", "app/b/h.ts"]),
  "imports of a package": fromKit("#h", { main: "h.ts" }, ["kit/h.ts"], {
    files: { "app/package.json": { imports: { "#h": "kit" }, dependencies: { kit: "*" } } },
  }),
  "a package's own name": byManifest("app/h", { name: "app", exports: { "./h": "./a.ts" } }, ["app/a.ts", "app/h.ts"]),
  "exports in the order written": fromKit("kit", { exports: { import: "./a.ts", workerd: "./b.ts" } }, ["kit/a.ts", "kit/b.ts"]),
  "exports past other conditions": fromKit("kit", { exports: { ".": { module: "./b.ts", require: "./b.ts", development: "./b.ts", worker: "./a.ts" } } }, ["kit/a.ts", "kit/b.ts"]),
  "exports out of a nest that does not hold": fromKit("kit", { exports: { workerd: { require: "./b.ts" }, default: "./a.ts" } }, ["kit/a.ts", "kit/b.ts"]),
  "exports as a list": fromKit("kit", { exports: [{ node: "./b.ts" }, "b.ts", "./a.ts"] }, ["kit/a.ts", "kit/b.ts"]),
  "exports of a folder": fromKit("kit/x/h", { exports: { "./x/": "./a/" } }, ["kit/a/h.ts", "kit/x/h.ts"]),
  "exports before main": fromKit("kit", { exports: "./a.ts", browser: "b.ts", main: "b.ts" }, ["kit/a.ts", "kit/b.ts"]),
  "exports of TypeScript in build/": fromKit("kit", { exports: "./build/h.ts" }, ["kit/build/h.ts", "kit/src/h.ts"]),
  "JavaScript first within a package": fromKit("kit/h", {}, ["kit/h.js", "kit/h.ts"]),
  "main before source": fromKit("kit", { source: "b.ts", main: "a.ts" }, ["kit/a.ts", "kit/b.ts"]),
  "a package's index before src/": fromKit("kit", {}, ["kit/index.ts", "kit/src/index.ts"]),
  "a package's file before src/": fromKit("kit/h", {}, ["kit/h.ts", "kit/src/h.ts"]),
  "a range that the package suits": fromKit("kit", { main: "h.ts" }, ["kit/h.ts"], { wanted: "^1.1.0" }),
  "file: under another name": fromKit("@x/other/h", {}, ["kit/h.ts"], { name: "@x/other", wanted: "file:../kit" }),
  "workspace: under another name": fromKit("other/h", {}, ["kit/h.ts"], { name: "other", wanted: "workspace:kit@*" }),

  "browser as an entry point": fromKit("kit", { browser: "a.ts", module: "b.ts", main: "b.ts" }, ["kit/a.ts", "kit/b.ts"]),
  "browser in place of main": fromKit("kit", { browser: { "./b.ts": "./a.ts" }, main: "b.ts" }, ["kit/a.ts", "kit/b.ts"]),
  "browser in place of an index": fromKit("kit", { browser: { "./index.js": "./a.ts" } }, ["kit/a.ts", "kit/index.js"]),
  "browser in place of a file": byManifest("./b", { browser: { "./src/b.ts": "./a.ts" } }, ["app/a.ts", "app/src/b.ts"]),
  "browser in place of a package": byManifest("ws", { browser: { ws: "./a.ts" }, dependencies: { ws: "8" } }, ["app/a.ts"]),

  "an alias to a file, by Node's endings": { import: "ws", candidates: ["app/a.js", "app/a.ts"], wrangler: { alias: { ws: "./a" } } },
  "an alias of a built-in": { import: "node:fs", candidates: ["app/a.ts"], wrangler: { alias: { "node:fs": "./a.ts" } } },
  "an alias of a relative import": { import: "./b", candidates: ["app/a.ts", "app/src/b.ts"], wrangler: { alias: { "./b": "./a.ts" } } },
  "an alias to a package, by Node's conditions": {
    ...fromKit("ws", { exports: { workerd: "./b.js", require: "./a.js" } }, ["kit/a.js", "kit/b.js"]),
    wrangler: { alias: { ws: "kit" } },
  },
  "an alias within a package": {
    ...fromKit("kit", {}, ["app/a.ts"], { files: { "kit/index.ts": passesOn("ws") } }),
    wrangler: { alias: { ws: "./a.ts" } },
  },
};

/** Here esbuild takes the second candidate, which is built from the first. */
export const builtLayouts = {
  "src/ and dist/": fromKit("kit", { exports: "./dist/h.mjs" }, ["kit/src/h.ts", "kit/dist/h.mjs"]),
  "another rootDir and outDir": fromKit("kit/h", { exports: { "./*": "./made/js/*.js" } }, ["kit/code/h.ts", "kit/made/js/h.js", "kit/src/h.ts"], {
    files: { "kit/tsconfig.json": options({ rootDir: "code", outDir: "made/js" }) },
  }),
};

/** Every means of resolution at once, each with chance entries, among files that exist by chance. */
export function randomLayout({ below, flip, pick }) {
  const some = (items, odds = 2) => items.filter(() => below(odds) === 0);
  const maybe = (key, make) => (flip() ? { [key]: make() } : {});
  const mapOf = (keys, make) => Object.fromEntries(some(keys).sort(() => below(3) - 1).map((key) => [key, make(key)]));
  const stems = ["h", "h/index", "a/h", "b/h", "src/h", "src/h/index"];
  const endings = [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs"];
  const file = (key = "") => `./${pick(["", "a/", "b/", "src/"])}${key.includes("*") ? "*" : "h"}${pick(["", ".js", ".js", ".ts", ".mjs"])}`;
  const conditions = ["workerd", "worker", "browser", "node", "import", "require", "module", "types", "default"];
  const target = (key, depth = 0) => (depth === 2 || flip() ? file(key) : mapOf(conditions, () => target(key, depth + 1)));
  const tsconfig = (rest) =>
    options(
      {
        ...maybe("baseUrl", () => pick([".", "a", "${configDir}", "${configDir}/src"])),
        ...maybe("paths", () => mapOf(["*", "@/*", "@/*h", "@/h", "kit/*", "#*"], (key) => [file(key), file(key).slice(below(2) * 2)])),
      },
      rest,
    );
  const manifest = () => ({
    ...maybe("main", file),
    ...maybe("module", file),
    ...maybe("browser", () => (flip() ? file() : mapOf(["./h.js", "./src/h.ts", "./a/h", "h"], () => file()))),
  });
  return {
    ...fromKit(
      pick(["./h", "./h.js", "../h.mjs", "../h/", "../../kit", "@/h", "h", "a/h", "#h", "#h", "kit", "kit", "kit/h", "kit/h"]),
      { ...manifest(), ...maybe("exports", () => mapOf([".", "./h", "./*", "./*h"], (key) => target(key))) },
      some(["", "app/", "kit/"].flatMap((folder) => stems.flatMap((stem) => endings.map((ending) => folder + stem + ending)))),
      {
        files: {
          "app/package.json": { ...manifest(), dependencies: { kit: "*" }, imports: mapOf(["#h", "#*"], (key) => target(key)) },
          "app/tsconfig.json": tsconfig({ extends: some(["../one", "./two.json"]) }),
          "one.json": tsconfig(),
          "app/two.json": tsconfig(maybe("extends", () => "../one.json")),
        },
      },
    ),
    wrangler: below(4) === 0 ? { tsconfig: "two.json" } : {},
  };
}
