// Rewrites that put something between a caller and what it calls.
import ts from "typescript";
import { handlers } from "./reserved.mjs";
import {
  baseOf,
  calleeName,
  changesVariable,
  classAt,
  eachNodeOfCode,
  freshName,
  hasModifier,
  holds,
  isAsync,
} from "./syntax.mjs";
import { isMethod, isThis, needsItsFunction, nodesOfProject, thisOwner } from "./syntax.mjs";

const isBodyOfAsyncMethod = (node) =>
  ts.isBlock(node) &&
  isMethod(node.parent) &&
  isAsync(node.parent) &&
  !node.parent.asteriskToken &&
  !holds(node, (it) => it.text === "arguments");
const isAwaited = (node) => ts.isCallExpression(node) && ts.isAwaitExpression(node.parent) && !needsItsFunction(node);
const twenty = Array.from({ length: 20 }, (_, index) => index);

/** For `this.ctx.storage.kv.get(key)`: the storage, and `.kv.get`. */
function storageCall(node) {
  if (!ts.isCallExpression(node) || node.arguments.some(ts.isSpreadElement)) return undefined;
  const match =
    /^((?:this\.)?(?:ctx|state)\.storage)((?:\.kv)?\.(?:get|put|delete|list)|\.(?:set|get|delete)Alarm|\.sql\.exec)$/.exec(
      node.expression.getText(),
    );
  return match ? { storage: match[1], member: match[2] } : undefined;
}

/** One name for each file and purpose. */
function namer(random) {
  const names = new Map();
  return (editor, purpose = "") => {
    const key = `${editor.path} ${purpose}`;
    if (!names.has(key)) names.set(key, freshName(random));
    return names.get(key);
  };
}

export function tracingWrapper(files, random) {
  const [nameFor, inOwnFile] = [namer(random), random.flip()];
  return eachNodeOfCode(files, (node, editor) => {
    if (!isBodyOfAsyncMethod(node)) return;
    const name = nameFor(editor);
    const body =
      "const began = Date.now();\n  try {\n    return await work();\n  } finally {\n    console.log(span, Date.now() - began);\n  }";
    editor.addFunction(name, `async function ${name}(span, work) {\n  ${body}\n}`, inOwnFile);
    return `{\nreturn ${name}("span", async () => ${editor.inner(node)});\n}`;
  });
}

/** A lock around what never overlaps anyway: the alarm handler, or single storage operations. Elsewhere it would mend races. */
export function lockWrapper(files, random) {
  const nameFor = namer(random);
  const nodes = nodesOfProject(files);
  const isHandler = (node) => isBodyOfAsyncMethod(node) && node.parent.name.text === "alarm";
  const locksHandler = nodes.some(isHandler) && !nodes.some((it) => calleeName(it) === "alarm") && random.below(3) > 0;
  return eachNodeOfCode(files, (node, editor) => {
    if (!(locksHandler ? isHandler(node) : isAwaited(node) && storageCall(node)) || !classAt(node)) return;
    const [lock, tail] = [nameFor(editor, "lock"), nameFor(editor, "tail")];
    editor.addMember(classAt(node), `#${tail} = Promise.resolve();`);
    editor.addMember(
      classAt(node),
      `#${lock}(work) { const turn = this.#${tail}.then(work); this.#${tail} = turn.catch(() => {}); return turn; }`,
    );
    return locksHandler
      ? `{\nreturn this.#${lock}(async () => ${editor.inner(node)});\n}`
      : `this.#${lock}(() => ${editor.inner(node)})`;
  });
}

/** Three tries of one remote operation, which are no job. A call on a stub is spared: a retry needs a new stub. */
export function retryWrapper(files, random) {
  const [nameFor, inOwnFile] = [namer(random), random.flip()];
  return eachNodeOfCode(files, (node, editor) => {
    if (!isAwaited(node) || !/^(fetch|(this\.)?env\.[A-Z_]+\.\w+)$/.test(node.expression.getText())) return;
    if (holds(node, (it) => changesVariable(it) || /^(shift|pop|splice|next)$/.test(calleeName(it)))) return;
    const name = nameFor(editor);
    const loop =
      "for (let tried = 1; ; tried++) {\n    try {\n      return await work();\n    } catch (error) {\n      if (tried >= 3) throw error;\n    }\n  }";
    editor.addFunction(name, `async function ${name}(work) {\n  ${loop}\n}`, inOwnFile);
    return `${name}(() => ${editor.inner(node)})`;
  });
}

function throughHelpers(files, random, isCrowded) {
  const [nameFor, asMethod, inOwnFile] = [namer(random), random.flip(), random.flip()];
  return eachNodeOfCode(files, (node, editor) => {
    const call = storageCall(node);
    if (!call) return;
    // Findings land on alarm calls and statements, and would become one in a shared helper.
    const name = nameFor(
      editor,
      `${call.storage}${call.member} ${/Alarm|sql/.test(call.member) ? node.pos : node.arguments.length}`,
    );
    const parameters = node.arguments.map((_, index) => `a${index}`);
    const type = call.storage.startsWith("this.") ? classAt(node) : undefined;
    const isMember = type && asMethod;
    if (isMember) editor.addMember(type, `#${name}(${parameters}) { return ${call.storage}${call.member}(${parameters}); }`);
    else
      editor.addFunction(
        name,
        `function ${name}(${["held", ...parameters]}) {\n  return held${call.member}(${parameters});\n}`,
        inOwnFile,
      );
    const callWith = (values) =>
      isMember ? `this.#${name}(${values.join(", ")})` : `${name}(${[call.storage, ...values].join(", ")})`;
    if (isCrowded && type && baseOf(type) === "DurableObject" && call.member.endsWith(".get") && parameters.length === 1)
      for (const index of twenty) editor.addMember(type, `${name}_${index}() { return ${callWith([`"${name}_${index}"`])}; }`);
    return callWith(node.arguments.map((it) => editor.text(it)));
  });
}

export const storeHelpers = (files, random) => throughHelpers(files, random, false);
/** The helper that reads has twenty more callers, each with a key of its own. */
export const crowdedStoreHelpers = (files, random) => throughHelpers(files, random, true);

/** Twenty more ways into a method that callers can already reach. */
export function twentyCallers(files, random) {
  return eachNodeOfCode(files, (node, editor) => {
    if (!ts.isClassLike(node) || baseOf(node) !== "DurableObject") return;
    const hidden = ts.ModifierFlags.NonPublicAccessibilityModifier | ts.ModifierFlags.Static;
    const open = node.members.filter(
      (it) => isMethod(it) && ts.isIdentifier(it.name) && !handlers.has(it.name.text) && !hasModifier(it, hidden),
    );
    if (open.length === 0) return;
    const [method, name] = [random.pick(open), freshName(random)];
    const parameters = method.parameters.map((it, index) => `${it.dotDotDotToken ? "..." : ""}a${index}`);
    for (const index of twenty)
      editor.addMember(node, `${name}_${index}(${parameters}) { return this.${method.name.text}(${parameters}); }`);
  });
}

/** Each method starts by putting `value` in a constant, which it uses from then on. */
function alias(files, random, value, isValue) {
  const name = freshName(random);
  const methodOf = (node) => {
    const owner = isValue(node) ? thisOwner(node) : undefined;
    return owner && isMethod(owner) && node.pos >= owner.body.pos ? owner : undefined;
  };
  return eachNodeOfCode(files, (node, editor) => {
    if (methodOf(node)) return name;
    if (ts.isBlock(node) && isMethod(node.parent) && holds(node, (it) => methodOf(it) === node.parent))
      return `{\nconst ${value(name)};${editor.inner(node).slice(1)}`;
  });
}

export const aliasThis = (files, random) => alias(files, random, (name) => `${name} = this`, isThis);

export function aliasStorage(files, random) {
  const value = (name) => random.pick([`${name} = this.ctx.storage`, `{ storage: ${name} } = this.ctx`]);
  return alias(
    files,
    random,
    value,
    (node) => ts.isPropertyAccessExpression(node) && node.getText() === "this.ctx.storage" && !changesVariable(node.parent),
  );
}
