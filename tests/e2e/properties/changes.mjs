// Changes to a project that leave its behaviour alone. Each takes and returns files by path.
import { posix } from "node:path";
import * as prettier from "prettier";
import ts from "typescript";

const isScript = (path) => /\.[cm]?[jt]sx?$/.test(path) && !path.endsWith(".d.ts");

/** TypeScript's view of one file alone. */
function parse(path, text) {
  const source = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  const options = { allowJs: true, noLib: true, noResolve: true, types: [] };
  const host = { ...ts.createCompilerHost(options), getSourceFile: () => source };
  return { source, checker: ts.createProgram([path], options, host).getTypeChecker() };
}

function namesIn(node, found = []) {
  if (ts.isIdentifier(node)) found.push(node);
  node.forEachChild((child) => void namesIn(child, found));
  return found;
}

function declarationOf(checker, name) {
  const { parent } = name;
  const symbol = ts.isShorthandPropertyAssignment(parent)
    ? checker.getShorthandAssignmentValueSymbol(parent)
    : ts.isExportSpecifier(parent)
      ? checker.getExportSpecifierLocalTargetSymbol(parent)
      : checker.getSymbolAtLocation(name);
  return symbol?.declarations?.[0];
}

const isExported = (declaration) => (ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Export) !== 0;

/** `edits` are [begin, end, text], and do not overlap. */
function edited(text, edits) {
  return edits
    .sort(([a], [b]) => b - a)
    .reduce((result, [begin, end, replacement]) => result.slice(0, begin) + replacement + result.slice(end), text);
}

async function eachScript(files, change) {
  const changed = { ...files };
  for (const [path, text] of Object.entries(files)) if (isScript(path)) Object.assign(changed, await change(path, text));
  return changed;
}

function isRenamable(declaration) {
  const isLocal =
    ts.isVariableDeclaration(declaration) ||
    ts.isFunctionDeclaration(declaration) ||
    (ts.isParameter(declaration) && !ts.isParameterPropertyDeclaration(declaration, declaration.parent));
  // A class with no base and no config can be known only by its constructor's `state` and `env`.
  const isContext = ts.isConstructorDeclaration(declaration.parent) && !declaration.parent.parent.heritageClauses;
  return ts.isImportSpecifier(declaration) || (isLocal && !isExported(declaration) && !isContext);
}

/** Gives variables, parameters, functions and imports names that mean nothing. */
export function rename(files, random) {
  return eachScript(files, (path, text) => {
    const { source, checker } = parse(path, text);
    const renamed = new Map();
    const edits = namesIn(source).flatMap((name) => {
      const { parent } = name;
      const declaration = declarationOf(checker, name);
      const isOuterName = ts.isImportSpecifier(parent) ? parent.propertyName === name : parent.propertyName && ts.isExportSpecifier(parent) && parent.name === name;
      if (!declaration?.parent || !isRenamable(declaration) || isOuterName || name.text === "this") return [];
      if (!renamed.has(declaration)) renamed.set(declaration, `${random.pick(["q", "Z", "_z", "$q"])}${renamed.size}`);
      let replacement = renamed.get(declaration);
      if (ts.isShorthandPropertyAssignment(parent)) replacement = `${name.text}: ${replacement}`;
      if (ts.isImportSpecifier(parent) && !parent.propertyName) replacement = `${name.text} as ${replacement}`;
      if (ts.isExportSpecifier(parent) && !parent.propertyName) replacement = `${replacement} as ${name.text}`;
      return [[name.getStart(), name.end, replacement]];
    });
    return { [path]: edited(text, edits) };
  });
}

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
