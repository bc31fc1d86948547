// Rewrites of conditions and of the branches that they choose.
import ts from "typescript";
import {
  changesVariable,
  classAt,
  declarationOf,
  eachNodeOfCode,
  freshName,
  holds,
  isAsync,
  isMethod,
  isThis,
} from "./syntax.mjs";
import { namesIn, needsItsFunction, operatorOf } from "./syntax.mjs";

const statementsOf = (node) => (ts.isBlock(node) ? [...node.statements] : [node]);
const joined = (editor, statements) => statements.map((it) => editor.text(it)).join("\n");
const block = (editor, node) => `{\n${node ? joined(editor, statementsOf(node)) : ""}\n}`;
const withTest = (editor, node, test) => editor.inner(node, (child) => (child === node.expression ? test : undefined));

function leaves(node) {
  const last = statementsOf(node).at(-1);
  return last !== undefined && (ts.isReturnStatement(last) || ts.isThrowStatement(last) || ts.isBreakOrContinueStatement(last));
}

export function conditionInConstant(files, random) {
  return eachNodeOfCode(files, (node, editor) => {
    if (!ts.isIfStatement(node)) return;
    const name = freshName(random);
    const text = `const ${name} = (${editor.text(node.expression)});\n${withTest(editor, node, name)}`;
    return ts.isBlock(node.parent) ? text : `{\n${text}\n}`;
  });
}

/** The condition becomes a private method or a function, which is given the local variables that it reads. */
export function conditionInPredicate(files, random) {
  return eachNodeOfCode(files, (node, editor) => {
    if (!ts.isIfStatement(node) && !ts.isWhileStatement(node)) return;
    const test = node.expression;
    const type = classAt(node);
    if (needsItsFunction(test) || holds(test, (it) => changesVariable(it) || it.kind === ts.SyntaxKind.SuperKeyword)) return;
    const needsClass = holds(test, (it) => isThis(it) || ts.isPrivateIdentifier(it));
    if (needsClass && !type) return;
    const locals = namesIn(test).filter((name) => {
      if (ts.isPropertyAccessExpression(name.parent) && name.parent.name === name) return false;
      const declaration = declarationOf(editor.parsed.checker, name);
      const isInner = (it) => ts.isFunctionLike(it) || ts.isBlock(it) || ts.isIterationStatement(it, false);
      return declaration && ts.findAncestor(declaration.parent, isInner) && !ts.findAncestor(declaration, (it) => it === test);
    });
    const call = `${freshName(random)}(${[...new Set(locals.map((it) => it.text))].join(", ")})`;
    const body = `{ return (${test.getText()}); }`;
    if (needsClass) editor.addMember(type, `#${call} ${body}`);
    else editor.addHeading(`function ${call} ${body}`);
    return withTest(editor, node, needsClass ? `this.#${call}` : call);
  });
}

function negated(editor, test) {
  const opposite = { "===": "!==", "!==": "===", "==": "!=", "!=": "==" }[operatorOf(test)];
  if (opposite) return `${editor.text(test.left)} ${opposite} ${editor.text(test.right)}`;
  return test.operator === ts.SyntaxKind.ExclamationToken ? editor.text(test.operand) : `!(${editor.text(test)})`;
}

export function invertIf(files) {
  return eachNodeOfCode(files, (node, editor) => {
    if (ts.isIfStatement(node))
      return `if (${negated(editor, node.expression)}) ${block(editor, node.elseStatement)} else ${block(editor, node.thenStatement)}`;
  });
}

/** Whether the names that the later statements declare are unknown to the earlier ones. */
function canBeNested(earlier, later) {
  const declarations = later.flatMap((it) =>
    ts.isVariableStatement(it) ? [...it.declarationList.declarations] : it.name ? [it] : [],
  );
  const declared = declarations.flatMap((it) => namesIn(it.name)).map((it) => it.text);
  return !earlier.flatMap((it) => namesIn(it)).some((it) => declared.includes(it.text));
}

/** An early exit becomes an `if` around the rest, and an `if` that ends a function becomes an early exit. */
export function invertGuards(files) {
  return eachNodeOfCode(files, (node, editor) => {
    if (!ts.isBlock(node)) return;
    const from = (index) => {
      const [statement, ...rest] = node.statements.slice(index);
      if (!statement) return "";
      const endsFunction = ts.isFunctionLike(node.parent);
      if (ts.isIfStatement(statement) && !statement.elseStatement) {
        const branch = statement.thenStatement;
        if (
          rest.length === 0 &&
          endsFunction &&
          canBeNested([...node.parent.parameters, ...node.statements.slice(0, index), statement.expression], statementsOf(branch))
        )
          return `if (${negated(editor, statement.expression)}) return;\n${joined(editor, statementsOf(branch))}`;
        if (rest.length > 0 && leaves(branch) && canBeNested(node.statements.slice(0, index + 1), rest)) {
          const otherwise = endsFunction && /^return;?$/.test(branch.getText()) ? "" : ` else ${block(editor, branch)}`;
          return `if (${negated(editor, statement.expression)}) {\n${from(index + 1)}\n}${otherwise}`;
        }
      }
      return `${editor.text(statement)}\n${from(index + 1)}`;
    };
    return holds(node, ts.isIfStatement) ? `{\n${from(0)}}` : undefined;
  });
}

export function ifToSwitch(files) {
  return eachNodeOfCode(files, (node, editor) => {
    if (!ts.isIfStatement(node) || holds(node, ts.isBreakStatement)) return;
    const test = node.expression;
    const operator = operatorOf(test);
    const isEquality = operator === "===" || operator === "!==";
    if (!isEquality && !/^[<>]=?$/.test(operator) && test.operator !== ts.SyntaxKind.ExclamationToken) return;
    const [subject, label] = isEquality ? [editor.text(test.left), editor.text(test.right)] : ["true", editor.text(test)];
    const [matched, other] =
      operator === "!==" ? [node.elseStatement, node.thenStatement] : [node.thenStatement, node.elseStatement];
    const first = `case ${label}: ${block(editor, matched)}${matched && leaves(matched) ? "" : "\nbreak;"}`;
    return `switch (${subject}) {\n${first}${other ? `\ndefault: ${block(editor, other)}` : ""}\n}`;
  });
}

/** Tests of a path, one after the other, become a table of handlers. */
export function routeTable(files, random) {
  const subjectOf = (node) => {
    if (!ts.isIfStatement(node) || node.elseStatement || operatorOf(node.expression) !== "===") return undefined;
    const { left, right } = node.expression;
    const answers =
      leaves(node.thenStatement) && !holds(node, (it) => ts.isBreakOrContinueStatement(it) || ts.isYieldExpression(it));
    return answers && ts.isStringLiteral(right) && /^[\w.]+$|^new URL\(\w+\.url\)\.pathname$/.test(left.getText())
      ? left.getText()
      : undefined;
  };
  return eachNodeOfCode(files, (node, editor) => {
    if (!ts.isBlock(node) || !ts.isFunctionLike(node.parent) || !node.statements.some(subjectOf)) return;
    const parts = [];
    for (const left = [...node.statements]; left.length > 0;) {
      const subject = subjectOf(left[0]);
      const routes = new Map();
      while (subject && left[0] && subjectOf(left[0]) === subject && !routes.has(left[0].expression.right.text))
        routes.set(left[0].expression.right.text, left.shift());
      if (!subject) {
        parts.push(editor.text(left.shift()));
        continue;
      }
      const [table, handler] = [freshName(random), freshName(random)];
      const rows = [...routes].map(([path, it]) => [
        JSON.stringify(path),
        `${isAsync(node.parent) ? "async " : ""}() => ${block(editor, it.thenStatement)}`,
      ]);
      if (random.flip())
        parts.push(
          `const ${table} = { __proto__: null, ${rows.map((row) => row.join(": ")).join(",\n")} };`,
          `const ${handler} = ${table}[${subject}];`,
        );
      else
        parts.push(
          `const ${table} = new Map([${rows.map((row) => `[${row.join(", ")}]`).join(",\n")}]);`,
          `const ${handler} = ${table}.get(${subject});`,
        );
      parts.push(`if (${handler}) return ${handler}();`);
    }
    return `{\n${parts.join("\n")}\n}`;
  });
}

/** A class's `fetch` hands every request to a Hono app, whose one route is the old handler. */
export function honoRouter(files, random) {
  return eachNodeOfCode(files, (node, editor) => {
    if (!isMethod(node) || node.name.text !== "fetch" || node.parameters.length > 1 || !classAt(node.body)) return;
    if (holds(editor.parsed.source, (it) => it.text === "Hono")) return;
    const [app, handler] = [`#${freshName(random)}`, `#${freshName(random)}`];
    editor.addHeading('import { Hono } from "hono";');
    editor.addMember(
      node.parent,
      `${app} = new Hono().onError((error) => { throw error; }).all("*", (c) => this.${handler}(c.req.raw));`,
    );
    editor.addMember(node.parent, `fetch(request) { return this.${app}.fetch(request); }`);
    return editor.inner(node, (child) =>
      child === node.name
        ? handler
        : child.kind === ts.SyntaxKind.OverrideKeyword || child.kind === ts.SyntaxKind.PublicKeyword
          ? ""
          : undefined,
    );
  });
}
