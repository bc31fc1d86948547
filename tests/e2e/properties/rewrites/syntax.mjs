// Reading and editing scripts, for the rewrites.
import { posix } from "node:path";
import ts from "typescript";

export const isScript = (path) => /\.[cm]?[jt]sx?$/.test(path) && !path.endsWith(".d.ts");

const parsed = new Map();

/** TypeScript's view of one file alone. */
export function parse(path, text) {
  const key = `${path}\n${text}`;
  if (parsed.has(key)) return parsed.get(key);
  if (parsed.size > 100) parsed.clear();
  const source = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  let checker;
  parsed.set(key, {
    source,
    get checker() {
      const options = { allowJs: true, noLib: true, noResolve: true, types: [] };
      const host = { ...ts.createCompilerHost(options), getSourceFile: () => source };
      return (checker ??= ts.createProgram([path], options, host).getTypeChecker());
    },
  });
  return parsed.get(key);
}

/** The node and all below it that pass the test. */
export function nodesIn(node, test = () => true, found = []) {
  if (test(node)) found.push(node);
  node.forEachChild((child) => void nodesIn(child, test, found));
  return found;
}

export const namesIn = (node) => nodesIn(node, ts.isIdentifier);
export const holds = (node, test) => nodesIn(node, test).length > 0;

export function nodesOfProject(files) {
  return Object.keys(files).flatMap((path) => (isScript(path) ? nodesIn(parse(path, files[path]).source) : []));
}

export const isThis = (node) => node.kind === ts.SyntaxKind.ThisKeyword;
export const hasModifier = (node, flags) => (ts.getCombinedModifierFlags(node) & flags) !== 0;
export const isAsync = (node) => hasModifier(node, ts.ModifierFlags.Async);
export const isMethod = (node) => ts.isMethodDeclaration(node) && ts.isClassLike(node.parent) && node.body !== undefined;
export const operatorOf = (node) => (ts.isBinaryExpression(node) ? node.operatorToken.getText() : "");
export const calleeName = (node) => (ts.isCallExpression(node) ? (node.expression.name?.text ?? "") : "");
export const isAssignment = (node) => /^(?![=!<>]=|===).*=$/.test(operatorOf(node));
export const changesVariable = (node) =>
  isAssignment(node) || [ts.SyntaxKind.PlusPlusToken, ts.SyntaxKind.MinusMinusToken].includes(node.operator);
/** Whether it would mean something else in a function of its own. */
export const needsItsFunction = (node) =>
  holds(node, (it) => ts.isAwaitExpression(it) || ts.isYieldExpression(it) || (ts.isIdentifier(it) && it.text === "arguments"));

/** The function or class member that gives `this` its value at the node. */
export const thisOwner = (node) =>
  ts.findAncestor(node.parent, (it) => (ts.isFunctionLike(it) && !ts.isArrowFunction(it)) || ts.isClassElement(it));

/** The class whose instance `this` is at the node, if any. */
export function classAt(node) {
  const owner = thisOwner(node);
  const isOfInstance = owner && !ts.isClassStaticBlockDeclaration(owner) && !hasModifier(owner, ts.ModifierFlags.Static);
  return isOfInstance && ts.isClassLike(owner.parent) ? owner.parent : undefined;
}

export const baseOf = (type) =>
  type.heritageClauses?.find((it) => it.token === ts.SyntaxKind.ExtendsKeyword)?.types[0].expression.getText();

/** A name that means nothing. */
export const freshName = (random) => `q${random.below(36 ** 6).toString(36)}`;

export function declarationOf(checker, name) {
  const { parent } = name;
  const symbol = ts.isShorthandPropertyAssignment(parent)
    ? checker.getShorthandAssignmentValueSymbol(parent)
    : ts.isExportSpecifier(parent)
      ? checker.getExportSpecifierLocalTargetSymbol(parent)
      : checker.getSymbolAtLocation(name);
  return symbol?.declarations?.[0];
}

export const isExported = (declaration) => (ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Export) !== 0;

/** `edits` are [begin, end, text], and do not overlap. */
export function edited(text, edits) {
  return edits
    .sort(([a], [b]) => b - a)
    .reduce((result, [begin, end, replacement]) => result.slice(0, begin) + replacement + result.slice(end), text);
}

export async function eachScript(files, change) {
  const changed = { ...files };
  for (const [path, text] of Object.entries(files)) if (isScript(path)) Object.assign(changed, await change(path, text));
  return changed;
}

/** Rewrites one script from the outside in. */
class Editor {
  #change;
  #members = new Map();
  #heading = new Set();
  #newFiles = {};

  constructor(path, text, change) {
    this.path = path;
    this.parsed = parse(path, text);
    this.#change = change;
  }

  /** The node's text, rewritten. */
  text(node) {
    return this.#change(node, this) ?? this.inner(node);
  }

  /** The same, with only what lies below it rewritten. `own` may give a child another text. */
  inner(node, own = () => undefined) {
    const whole = this.parsed.source.text;
    const start = ts.isSourceFile(node) ? 0 : node.getStart();
    let [result, at] = ["", start];
    let membersAt;
    node.forEachChild((child) => {
      if (child === node.members?.[0]) membersAt = result.length + node.members.pos - at;
      result += whole.slice(at, child.getStart()) + (own(child) ?? this.text(child));
      at = child.end;
    });
    result += whole.slice(at, node.end);
    const added = [...(this.#members.get(node) ?? [])].map((member) => `\n  ${member}`).join("");
    return added ? `${result.slice(0, membersAt)}${added}\n${result.slice(membersAt)}` : result;
  }

  /** Puts a member first in a class that is being rewritten. */
  addMember(type, member) {
    this.#members.set(type, new Set(this.#members.get(type)).add(member));
  }

  addHeading(code) {
    this.#heading.add(code);
  }

  addFile(name, text) {
    this.#newFiles[posix.join(posix.dirname(this.path), name)] = text;
  }

  /** Declares a function here, or in a file of its own. */
  addFunction(name, code, inOwnFile) {
    if (!inOwnFile) return this.addHeading(code);
    this.addFile(name + posix.extname(this.path), `export ${code}\n`);
    this.addHeading(`import { ${name} } from "./${name}";`);
  }

  result() {
    const body = this.text(this.parsed.source);
    return { [this.path]: [...this.#heading, body].join("\n"), ...this.#newFiles };
  }
}

/** `change(node, editor)` returns the node's new text, or nothing to go on to its children. */
export function eachNode(files, change) {
  return eachScript(files, (path, text) => new Editor(path, text, change).result());
}

/** The same for a change that moves code. It spares configs, and files whose suppressions must keep their lines. */
export function eachNodeOfCode(files, change) {
  const isSpared = (path, text) => /\.(config|run)\.\w+$/.test(path) || /durable-tidy-disable|NOLINT/.test(text);
  return eachScript(files, (path, text) =>
    isSpared(path, text) || !ts.isExternalModule(parse(path, text).source) ? {} : new Editor(path, text, change).result(),
  );
}
