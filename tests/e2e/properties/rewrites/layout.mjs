// Rewrites of where code stands and how it looks.
import { posix } from "node:path";
import * as prettier from "prettier";
import ts from "typescript";
import { declarationOf, eachNodeOfCode, eachScript, edited, isExported, isMethod, namesIn, parse } from "./syntax.mjs";

/** Prettier with random options, and sometimes CRLF and a byte order mark. */
export function reformat(files, random) {
  return eachScript(files, async (path, text) => {
    const formatted = await prettier.format(text, {
      filepath: path,
      // A line comment that suppresses a finding has to stay next to it.
      printWidth: /durable-tidy-disable|NOLINT/.test(text) ? 400 : random.pick([10, 40, 400]),
      useTabs: random.flip(),
      semi: random.flip(),
      singleQuote: random.flip(),
      bracketSpacing: random.flip(),
      trailingComma: random.pick(["all", "none"]),
      arrowParens: random.pick(["always", "avoid"]),
      objectWrap: random.pick(["preserve", "collapse"]),
      endOfLine: random.pick(["lf", "crlf"]),
    });
    return { [path]: (random.flip() ? "\uFEFF" : "") + formatted };
  });
}

/** Moves a function of each file into a new one, which imports what it needs from the old. */
export function moveFunction(files, random) {
  return eachScript(files, (path, text) => {
    const { source, checker } = parse(path, text);
    const topLevelOf = (declaration) => ts.findAncestor(declaration, (node) => node.parent === source);
    const usedBy = (moved) =>
      namesIn(moved)
        .map((name) => declarationOf(checker, name))
        .filter((it) => it && it !== moved && (it.parent === source || it.parent?.parent?.parent === source))
        .filter((it) => topLevelOf(it) !== moved && !ts.isImportDeclaration(topLevelOf(it)))
        .filter((it) => ts.isVariableDeclaration(it) || ts.isFunctionDeclaration(it) || ts.isClassDeclaration(it));
    const isConstant = (it) => !ts.isVariableDeclaration(it) || (it.parent.flags & ts.NodeFlags.Const) !== 0;
    const movable = source.statements.filter(
      (it) =>
        ts.isFunctionDeclaration(it) &&
        it.body &&
        (ts.getCombinedModifierFlags(it) & ts.ModifierFlags.Default) === 0 &&
        usedBy(it).every(isConstant),
    );
    if (movable.length === 0 || !ts.isExternalModule(source)) return {};
    const moved = random.pick(movable);
    const name = moved.name.text;
    const shared = [...new Set(usedBy(moved).map((it) => it.name.text))];
    const target = posix.join(posix.dirname(path), `moved-${posix.basename(path)}`);
    return {
      [path]: [
        `import { ${name} } from "./${posix.basename(target)}";`,
        edited(text, [[moved.getStart(), moved.end, isExported(moved) ? `export { ${name} };` : ""]]),
        `export { ${shared.map((it) => `${it} as shared_${it}`).join(", ")} };`,
      ].join("\n"),
      [target]: [
        ...source.statements.filter(ts.isImportDeclaration).map((it) => it.getText()),
        `import { ${shared.map((it) => `shared_${it} as ${it}`).join(", ")} } from "./${posix.basename(path)}";`,
        (isExported(moved) ? "" : "export ") + moved.getText(),
      ].join("\n"),
    };
  });
}

export function reorderMethods(files, random) {
  return eachNodeOfCode(files, (node, editor) => {
    // An overload's signatures must stay before its body.
    if (!ts.isClassLike(node) || node.members.some((it) => ts.isMethodDeclaration(it) && !it.body)) return;
    const left = node.members.filter(isMethod);
    return editor.inner(node, (child) =>
      isMethod(child) ? editor.text(left.splice(random.below(left.length), 1)[0]) : undefined,
    );
  });
}

const remarks = [
  "ok",
  "error: failed, retry",
  "running",
  "this.ctx.storage.deleteAlarm()",
  "await this.ctx.storage.setAlarm(Date.now() + 1000)",
  "clearInterval(timer); clearTimeout(timer)",
  "attempts < MAX_ATTEMPTS",
  "idempotency key",
  "class Old extends DurableObject {",
  "if (done) return;",
  "newUniqueId()",
  'it\'s "queued" }',
];

/** Comments that would mislead whatever reads the source as text. */
export function addComments(files, random) {
  return eachNodeOfCode(files, (node, editor) => {
    const { parent } = node;
    if (!parent || random.flip()) return;
    if (ts.isBlock(parent) || ts.isClassElement(node)) return `// ${random.pick(remarks)}\n${editor.inner(node)}`;
    if (
      ts.isBinaryExpression(parent) ||
      parent.arguments?.includes(node) ||
      (ts.isIfStatement(parent) && parent.expression === node)
    )
      return `/* ${random.pick(remarks)} */ ${editor.inner(node)}`;
  });
}
