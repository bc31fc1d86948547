import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({ html: true, linkify: true });

/** A comment as a forge parses it: what is outside code, and each block of code. */
export function parse(body) {
  const tokens = markdown.parse(body, {}).flatMap((it) => it.children ?? [it]);
  const of = (...types) => tokens.filter((it) => types.includes(it.type));
  return {
    text: of("text").map((it) => it.content).join(" "),
    code: of("code_inline").map((it) => it.content).join(" "),
    html: of("html_block", "html_inline").map((it) => it.content),
    links: of("link_open", "image").map((it) => it.attrGet("href") ?? it.attrGet("src")),
    fences: of("fence").map(({ info, content }) => ({ info, content })),
  };
}

/** The workflow commands that GitHub's runner would obey in a log. */
export function commandsIn(log) {
  const unescape = (text) => text.replace(/%(0A|0D|3A|2C|25)/g, decodeURIComponent);
  return log.split(/\r\n?|\n/).flatMap((line) => {
    const [, name, list = "", message] = /^\s*::([a-z-]+)(?: (.*?))?::(.*)$/.exec(line) ?? /##\[([a-z-]+)()\](.*)/.exec(line) ?? [];
    const properties = list.split(",").filter(Boolean).map((it) => /(.*?)=(.*)/.exec(it).slice(1).map(unescape));
    return name ? [{ name, ...Object.fromEntries(properties), message: unescape(message) }] : [];
  });
}
