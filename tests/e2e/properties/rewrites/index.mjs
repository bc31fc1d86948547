// Changes to a project that leave its verdicts alone. Each takes and returns files by path, and leaves alone
// whatever it cannot show to be safe.
import { randomFor } from "../../random.mjs";
import * as branches from "./branches.mjs";
import * as calls from "./calls.mjs";
import * as compiled from "./compiled.mjs";
import * as layout from "./layout.mjs";
import * as literals from "./literals.mjs";
import { renameFields, renameLocals, renameMethods, renameRecordMembers } from "./names.mjs";
import { isScript, parse } from "./syntax.mjs";

const rewrites = {
  ...branches,
  ...calls,
  ...compiled,
  ...layout,
  ...literals,
  renameFields,
  renameLocals,
  renameMethods,
  renameRecordMembers,
};

export const rewriteNames = Object.keys(rewrites).sort();

/** A recipe is names joined by `+`, and then perhaps `@` and a number that varies the random choices. */
export async function rewritten({ name, files }, recipe) {
  const random = randomFor(`${name} ${recipe}`);
  for (const step of recipe.split("@")[0].split("+")) {
    if (!rewrites[step]) throw new Error(`there is no rewrite named ${step}; there are ${rewriteNames.join(", ")}`);
    files = await rewrites[step](files, random);
    for (const [path, text] of Object.entries(files))
      if (isScript(path) && parse(path, text).source.parseDiagnostics.length > 0)
        throw new Error(`${recipe} broke ${path} of ${name}:\n${text}`);
  }
  return files;
}
