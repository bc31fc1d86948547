import ts from "typescript";
import { hidePrivateMethods } from "./names.mjs";
import { eachNode, isScript, nodesOfProject } from "./syntax.mjs";

/** What `tsc` emits for ES2020, which has no class fields and no `#` names. */
export async function compileToEs2020(original) {
  // Without its types a `private` method would be a new entry point, and a decorated field a plain one.
  const hidden = nodesOfProject(original).some(ts.isDecorator) ? undefined : await hidePrivateMethods(original);
  if (!hidden || Object.values(original).some((text) => /durable-tidy-disable|NOLINT/.test(text))) return original;
  const files = await eachNode(hidden, (node) => {
    if (node.kind === ts.SyntaxKind.PrivateKeyword && ts.isMethodDeclaration(node.parent)) return "";
    if (ts.isStringLiteral(node) && /^\S+\.ts$/.test(node.text)) return JSON.stringify(node.text.replace(/ts$/, "js"));
  });
  const compilerOptions = { target: ts.ScriptTarget.ES2020, module: ts.ModuleKind.ESNext, jsx: ts.JsxEmit.ReactJSX };
  return Object.fromEntries(
    Object.entries(files).map(([path, text]) =>
      isScript(path)
        ? [path.replace(/\.([cm]?)tsx?$/, ".$1js"), ts.transpileModule(text, { fileName: path, compilerOptions }).outputText]
        : [path, text.replace(/(?<!\.d)\.([cm]?)tsx?(?=["'])/g, ".$1js")],
    ),
  );
}
