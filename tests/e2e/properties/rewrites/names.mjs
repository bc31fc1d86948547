// Rewrites of names.
import ts from "typescript";
import { belongsToFramework, builtInMembers, decidesVerdicts, handlers } from "./reserved.mjs";
import { baseOf, calleeName, classAt, declarationOf, eachNode, eachScript, edited, freshName, hasModifier } from "./syntax.mjs";
import { isAssignment, isExported, isThis, namesIn, nodesOfProject, parse } from "./syntax.mjs";

function isRenamable(declaration) {
  const isLocal =
    ts.isVariableDeclaration(declaration) ||
    ts.isFunctionDeclaration(declaration) ||
    (ts.isParameter(declaration) && !ts.isParameterPropertyDeclaration(declaration, declaration.parent));
  if (decidesVerdicts(declaration.name?.text ?? "")) return false;
  return ts.isImportSpecifier(declaration) || (isLocal && !isExported(declaration));
}

/** Gives variables, parameters, functions and imports names that mean nothing. */
export function renameLocals(files, random) {
  return eachScript(files, (path, text) => {
    const { source, checker } = parse(path, text);
    const renamed = new Map();
    const edits = namesIn(source).flatMap((name) => {
      const { parent } = name;
      const declaration = declarationOf(checker, name);
      const isOuterName = ts.isImportSpecifier(parent)
        ? parent.propertyName === name
        : parent.propertyName && ts.isExportSpecifier(parent) && parent.name === name;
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

const isParameterProperty = (node) => ts.isParameter(node) && ts.isParameterPropertyDeclaration(node, node.parent);
const isStringPart = (node) => ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node);
const isMemberOfClass = (node) => (ts.isClassElement(node) && ts.isClassLike(node.parent)) || isParameterProperty(node);
const isScheduledName = (node) =>
  ts.isStringLiteral(node) &&
  /^(schedule|scheduleEvery|queue)$/.test(calleeName(node.parent)) &&
  node.parent.arguments.indexOf(node) === (calleeName(node.parent) === "queue" ? 0 : 1);

/** Whether the node names a property, as against a variable. */
function namesProperty(node) {
  const { parent } = node;
  if (!ts.isMemberName(node)) return false;
  if (ts.isBindingElement(parent))
    return ts.isObjectBindingPattern(parent.parent) && (parent.propertyName ?? parent.name) === node;
  const hasName = ts.isPropertyAccessExpression(parent) || ts.isObjectLiteralElement(parent) || ts.isTypeElement(parent);
  return (hasName || isMemberOfClass(parent)) && parent.name === node;
}

/** Gives each node of the map its new name. */
function renameProperties(files, names) {
  // Nodes are matched by place, because a file may be parsed again in between.
  const placeOf = (node) => `${node.getSourceFile().fileName} ${node.kind} ${node.end}`;
  const byPlace = new Map([...names].map(([node, name]) => [placeOf(node), name]));
  return eachNode(files, (node) => {
    const name = byPlace.get(placeOf(node));
    if (!name) return;
    if (ts.isStringLiteral(node)) return `"${name}"`;
    const isShort =
      ts.isShorthandPropertyAssignment(node.parent) || (ts.isBindingElement(node.parent) && !node.parent.propertyName);
    return isShort ? `${name}: ${node.text}` : name;
  });
}

/** What can be told without types about the members of a project's classes. */
class Members {
  constructor(files) {
    this.nodes = nodesOfProject(files);
    this.classes = this.nodes.filter(ts.isClassLike);
    const local = this.classes.map((it) => it.name?.text);
    this.outsideBases = this.classes.map(baseOf).filter((base) => base && !local.includes(base));
    this.handsOutThis = this.nodes.some((it) => isThis(it) && !ts.isPropertyAccessExpression(it.parent));
  }

  #isReserved(name) {
    const frameworks = this.outsideBases.filter((it) => !/^(DurableObject|WorkerEntrypoint|RpcTarget)$/.test(it));
    if (name.startsWith("#")) return decidesVerdicts(name);
    // Any member may be a hook of a base that is not known here.
    if (frameworks.some((it) => !/^(Agent|AIChatAgent|McpAgent|Server|Container)$/.test(it))) return true;
    const hasHooks = frameworks.length > 0 || this.nodes.some((it) => it.text === "agents/lifecycle");
    const isInherited = (this.outsideBases.length > 0 && /^(ctx|env)$/.test(name)) || (hasHooks && belongsToFramework(name));
    return isInherited || handlers.has(name) || decidesVerdicts(name);
  }

  /** Whether a use is of the class's member: true, false, or undefined if that cannot be told. */
  #isOwn(use) {
    const { parent } = use;
    if (ts.isPrivateIdentifier(use) || isMemberOfClass(parent)) return true;
    if (!ts.isPropertyAccessExpression(parent)) return undefined;
    const receiver = parent.expression.getText();
    if (/^(this|super)$/.test(receiver)) return classAt(use) ? true : undefined;
    if (/^((this\.)?(env\.[A-Z_]+|ctx(\.storage(\.kv|\.sql)?)?)|console|Math|Date|Promise|JSON|Object)$/.test(receiver))
      return false;
    const values = this.nodes.filter(
      (it) => (ts.isVariableDeclaration(it) || ts.isParameter(it)) && it.name.getText() === receiver,
    );
    const texts = values.length > 0 ? values.map((it) => it.initializer?.getText() ?? "") : [receiver];
    return texts.every((it) => /^[\w.]+\.(getByName\([^()]*\)|get\([\w.]+\.idFrom\w+\([^()]*\)\))$/.test(it)) ? true : undefined;
  }

  /** Every node that must change with the member's name; none if that is in doubt. */
  usesOf(name, isField) {
    if (this.#isReserved(name)) return [];
    const uses = this.nodes.filter((it) => it.text === name && namesProperty(it));
    const declarations = uses.map((it) => it.parent).filter(isMemberOfClass);
    const strings = this.nodes.filter((it) => ts.isStringLiteralLike(it) && it.text === name);
    const looksUpByName = this.nodes.some(
      (it) => (ts.isElementAccessExpression(it) && isThis(it.expression)) || /^schedule/.test(calleeName(it)),
    );
    if (looksUpByName && !strings.every(isScheduledName)) return [];
    if (
      this.nodes.some(
        (it) => ts.isElementAccessExpression(it) && isThis(it.expression) && !ts.isStringLiteral(it.argumentExpression),
      )
    )
      return [];
    const own = [...uses.filter((it) => this.#isOwn(it)), ...strings.filter(isScheduledName)];
    // A parameter property is a variable of its constructor too.
    for (const parameter of declarations.filter(isParameterProperty)) {
      const variables = namesIn(parameter.parent.body).filter((it) => it.text === name);
      if (variables.some((it) => namesProperty(it) && !ts.isPropertyAccessExpression(it.parent))) return [];
      own.push(...variables.filter((it) => !namesProperty(it)));
    }
    const doubtful = uses.filter((it) => this.#isOwn(it) === undefined);
    const isPrivate = declarations.length > 0 && declarations.every((it) => hasModifier(it, ts.ModifierFlags.Private));
    if (doubtful.length === 0 || (!this.handsOutThis && (isPrivate || (isField && this.classes.length === 1)))) return own;
    const isCall = (it) =>
      ts.isMethodSignature(it.parent) ||
      (ts.isPropertyAccessExpression(it.parent) &&
        it.parent.parent.expression === it.parent &&
        ts.isCallExpression(it.parent.parent));
    return !isField && !builtInMembers.has(name) && doubtful.every(isCall) ? [...own, ...doubtful] : [];
  }
}

function renameMembers(files, random, isField, declares) {
  const members = new Members(files);
  const names = new Map();
  for (const name of new Set(members.nodes.filter((it) => ts.isMemberName(it) && declares(it)).map((it) => it.text))) {
    const fresh = (name.startsWith("#") ? "#" : "") + freshName(random);
    for (const use of members.usesOf(name, isField)) names.set(use, fresh);
  }
  return renameProperties(files, names);
}

export function renameMethods(files, random) {
  return renameMembers(
    files,
    random,
    false,
    ({ parent, text }) => ts.isMethodDeclaration(parent) && isMemberOfClass(parent) && parent.name.text === text,
  );
}

export function renameFields(files, random) {
  return renameMembers(files, random, true, (name) => {
    const { parent } = name;
    if (parent.name !== name) return false;
    if (!ts.isPropertyAccessExpression(parent)) return ts.isPropertyDeclaration(parent) || isParameterProperty(parent);
    return isThis(parent.expression) && isAssignment(parent.parent) && parent.parent.left === parent;
  });
}

/** Renames the members of stored records and of an Agent's state. */
export function renameRecordMembers(files, random) {
  const nodes = nodesOfProject(files);
  const stored = nodes.map((it) =>
    calleeName(it) === "put" ? it.arguments[1] : calleeName(it) === "setState" ? it.arguments[0] : undefined,
  );
  const members = stored.flatMap((it) =>
    it && ts.isObjectLiteralExpression(it) ? it.properties.map((member) => member.name?.text) : [],
  );
  const names = new Map();
  for (const name of new Set(members)) {
    if (!name || builtInMembers.has(name) || handlers.has(name) || belongsToFramework(name) || decidesVerdicts(name)) continue;
    const uses = nodes.filter((it) => it.text === name && namesProperty(it));
    // It may be a column, a key or a class's member as well.
    if (
      nodes.some((it) => isStringPart(it) && it.text.split(/\W/).includes(name)) ||
      uses.some((it) => isMemberOfClass(it.parent))
    )
      continue;
    const fresh = freshName(random);
    for (const use of uses) names.set(use, fresh);
  }
  return renameProperties(files, names);
}

/** Makes each `private` method a `#` one. Returns nothing if a method stays hidden by its types alone. */
export function hidePrivateMethods(files) {
  const members = new Members(files);
  const names = new Map();
  for (const method of members.nodes.filter(
    (it) => ts.isMethodDeclaration(it) && hasModifier(it, ts.ModifierFlags.NonPublicAccessibilityModifier),
  )) {
    const { text } = method.name;
    const uses = members.nodes.filter(
      (it) =>
        it.text === text && namesProperty(it) && (it.parent === method || (it.parent.expression && isThis(it.parent.expression))),
    );
    const isNamedInText = members.nodes.some((it) => isScheduledName(it) && it.text === text);
    if (
      isNamedInText ||
      members.handsOutThis ||
      uses.some((it) => classAt(it) !== method.parent) ||
      hasModifier(method, ts.ModifierFlags.Protected)
    )
      return undefined;
    for (const use of uses) names.set(use, `#${text}`);
  }
  return renameProperties(files, names);
}
