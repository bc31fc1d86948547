// The edits that removals.tsv names. Each keeps the file's line numbers, so they can be given in any order.

/**
 * Replaces the condition of the `if` that starts on this line.
 * @param {string[]} lines
 * @param {number} index
 * @param {(condition: string) => string} change
 */
function changeCondition(lines, index, change) {
  const text = lines.slice(index).join("\n");
  const begin = text.indexOf("if (") + "if (".length;
  let end = begin;
  for (let depth = 1; depth > 0; end++) depth += Number(text[end] === "(") - Number(text[end] === ")");
  const condition = text.slice(begin, end - 1);
  const edited = text.slice(0, begin) + change(condition) + condition.replace(/[^\n]/g, "") + text.slice(end - 1);
  lines.splice(index, Infinity, ...edited.split("\n"));
}

/** @type {Record<string, (lines: string[], first: number, last: number, text: string) => void>} */
const edits = {
  delete: (lines, first, last) => lines.fill("", first, last + 1),
  before: (lines, first, _last, text) => (lines[first] = `${text} ${lines[first]}`),
  true: (lines, first) => changeCondition(lines, first, () => "true"),
  false: (lines, first) => changeCondition(lines, first, () => "false"),
  "drop-last-test": (lines, first) => changeCondition(lines, first, (test) => test.slice(0, test.lastIndexOf("&&"))),
  "fixed-delay": (lines, first) => (lines[first] = lines[first].replace(/setAlarm\(.*\)/, "setAlarm(Date.now() + 5000)")),
  await: (lines, first) => (lines[first] = lines[first].replace(/[\w.]+\.waitUntil/, "await ")),
};

/**
 * @param {string} source
 * @param {string} script such as "delete 5-9; true 12"
 * @returns {string}
 */
export function edit(source, script) {
  const lines = source.split("\n");
  for (const command of script.split("; ")) {
    const [name, range, ...words] = command.split(" ");
    const [first, last = first] = range.split("-").map((line) => Number(line) - 1);
    edits[name](lines, first, last, words.join(" "));
  }
  const edited = lines.join("\n");
  if (edited === source) throw new Error(`"${script}" changes nothing`);
  return edited;
}
