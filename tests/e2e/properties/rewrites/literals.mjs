// Rewrites of strings and numbers.
import ts from "typescript";
import { decidesVerdicts, platformStrings } from "./reserved.mjs";
import { calleeName, eachNode, eachNodeOfCode, freshName, nodesOfProject, operatorOf } from "./syntax.mjs";

const startsString = (node) => ts.isStringLiteralLike(node) || ts.isTemplateHead(node);
/** The word that a key or a label starts with. A sentence has none. */
const leadOf = (text) => (text.includes(" ") ? undefined : /^[a-z][a-zA-Z_-]*/.exec(text)?.[0]);
const isStorageCall = (node) =>
  /^(get|put|delete|list)$/.test(calleeName(node)) && /(storage|storage\.kv|txn)$/.test(node.expression.expression.getText());
const isKeyInPut = (node) =>
  ts.isObjectLiteralElement(node.parent) &&
  node.parent.name === node &&
  calleeName(node.parent.parent.parent) === "put" &&
  node.parent.parent.parent.arguments[0] === node.parent.parent;

/**
 * Shifts the letters of these words wherever a string starts with one, or SQL quotes one. That keeps which strings
 * are equal, which is a prefix of which, and their lengths.
 */
function encipher(files, nodes, candidates, random) {
  const looksUpKeys = nodes.some(
    (it) =>
      ts.isElementAccessExpression(it) ||
      calleeName(it) === "fromEntries" ||
      (calleeName(it) === "put" && it.arguments.length === 1 && !ts.isObjectLiteralExpression(it.arguments[0])),
  );
  const mayNameProperty = (word) =>
    nodes.some(({ parent, text }) => {
      if (text !== word || !parent) return false;
      const isProperty = ts.isObjectLiteralElement(parent) || ts.isPropertyAccessExpression(parent);
      return (
        ts.isMethodDeclaration(parent) ||
        ts.isImportDeclaration(parent) ||
        operatorOf(parent) === "in" ||
        (looksUpKeys && isProperty && parent.name?.text === word)
      );
    });
  const all = [...new Set(candidates.filter(Boolean))];
  const kept = all.filter((word) => decidesVerdicts(word) || platformStrings.has(word) || mayNameProperty(word));
  const words = all.filter((word) => !kept.some((it) => it.startsWith(word) || word.startsWith(it)));
  const shift = 1 + random.below(25);
  const shifted = (word) =>
    word.replace(/[a-z]/g, (letter) => String.fromCharCode(97 + ((letter.charCodeAt(0) - 97 + shift) % 26)));
  return eachNode(files, (node) => {
    if (ts.isIdentifier(node) && words.includes(node.text) && isKeyInPut(node))
      return shifted(node.text) + (ts.isShorthandPropertyAssignment(node.parent) ? `: ${node.text}` : "");
    if (!ts.isStringLiteral(node) && !ts.isTemplateLiteralToken(node)) return;
    const lead = startsString(node) && leadOf(node.text);
    const isPropertyName = node.parent.name === node && !isKeyInPut(node);
    if (words.includes(lead) && !isPropertyName) return node.getText().replace(lead, shifted(lead));
    return node
      .getText()
      .replace(/'([\w-]+)'/g, (quoted, word) => (words.includes(word) && quoted !== node.getText() ? shifted(quoted) : quoted));
  });
}

export function renameKeys(files, random) {
  const nodes = nodesOfProject(files);
  const keysOf = (node) => {
    if (!node) return [];
    if (ts.isStringLiteralLike(node)) return [node.text];
    if (ts.isTemplateExpression(node)) return [node.head.text];
    if (operatorOf(node) === "+") return keysOf(node.left);
    if (ts.isArrayLiteralExpression(node)) return node.elements.flatMap(keysOf);
    if (ts.isObjectLiteralExpression(node))
      return node.properties.flatMap((it) =>
        calleeName(node.parent) === "put" ? [it.name?.text ?? ""] : it.name?.text === "prefix" ? keysOf(it.initializer) : [],
      );
    const values = nodes
      .filter((it) => ts.isVariableDeclaration(it) && it.name.getText() === node.getText())
      .map((it) => it.initializer);
    return values.filter((it) => it && (ts.isStringLiteralLike(it) || ts.isTemplateExpression(it))).flatMap(keysOf);
  };
  return encipher(
    files,
    nodes,
    nodes.filter(isStorageCall).flatMap((it) => keysOf(it.arguments[0]).map(leadOf)),
    random,
  );
}

export function renameStatuses(files, random) {
  const nodes = nodesOfProject(files);
  // Containers and workflows have statuses of their own.
  if (nodes.some((it) => /^(getState|status)$/.test(calleeName(it)))) return files;
  const holderOf = (node) => {
    const { parent } = node;
    if (ts.isConditionalExpression(parent)) return holderOf(parent);
    if (calleeName(parent) === "put") return parent.arguments[1] === node ? parent.arguments[0] : undefined;
    return parent.initializer === node ? parent.name : operatorOf(parent) === "=" ? parent.left : undefined;
  };
  const values = nodes.filter((it) => ts.isStringLiteral(it) && /status|state|phase|stage/i.test(holderOf(it)?.getText() ?? ""));
  const inSql = nodes
    .filter(startsString)
    .flatMap((it) => [...it.text.matchAll(/(?:status|state) = '(\w+)'/g)].map((match) => match[1]));
  // In an answer, this is an acknowledgement.
  const acknowledges = nodes.some(
    (it) => ts.isStringLiteral(it) && it.text === "started" && ts.findAncestor(it, ts.isReturnStatement),
  );
  const words = [...values.map((it) => leadOf(it.text)), ...inSql].filter((it) => it !== "started" || !acknowledges);
  return encipher(files, nodes, words, random);
}

/** Replaces the literals of each file by members of one object, which `declare(editor, name, values)` provides. */
function moveLiterals(files, random, declare) {
  let name, values;
  return eachNodeOfCode(files, (node, editor) => {
    if (ts.isSourceFile(node)) {
      [name, values] = [freshName(random), new Map()];
      const text = editor.inner(node);
      if (values.size > 0)
        declare(
          editor,
          name,
          [...values].map(([value, key]) => [key, value]),
        );
      return text;
    }
    const { parent } = node;
    const isArgument = parent.arguments?.includes(node) && !/^(import|require)$/.test(parent.expression.getText());
    const isValue =
      isArgument ||
      ts.isBinaryExpression(parent) ||
      ts.isArrayLiteralExpression(parent) ||
      (parent.initializer === node && !ts.isEnumMember(parent) && !ts.isJsxAttribute(parent));
    if (!isValue || !(ts.isNumericLiteral(node) || ts.isStringLiteral(node))) return;
    const value = ts.isNumericLiteral(node) ? Number(node.text) : node.text;
    if (!values.has(value)) values.set(value, `c${values.size}`);
    return `${name}.${values.get(value)}`;
  });
}

export function constantsInNamespace(files, random) {
  return moveLiterals(files, random, (editor, name, values) => {
    const constants = values.map(([key, value]) => `export const ${key} = ${JSON.stringify(value)};\n`).join("");
    if (editor.path.endsWith(".ts") && random.flip()) return editor.addHeading(`namespace ${name} {\n${constants}}`);
    editor.addFile(`${name}.js`, constants);
    editor.addHeading(`import * as ${name} from "./${name}.js";`);
  });
}

export function constantsInJson(files, random) {
  return moveLiterals(files, random, (editor, name, values) => {
    editor.addFile(`${name}.json`, JSON.stringify(Object.fromEntries(values), null, 2));
    editor.addHeading(`import ${name} from "./${name}.json"${random.pick(["", ' with { type: "json" }'])};`);
  });
}
