// A small LSP client, for the tests and the benchmark.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** @typedef {{ line: number, character: number }} Position */
/** @typedef {{ start: Position, end: Position }} Range */
/** @typedef {{ id?: number | string | null, method?: string, params?: any, result?: any, error?: any }} Message */

/** @param {string | Buffer} body */
export const framed = (body) =>
  Buffer.concat([Buffer.from(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n`), Buffer.from(body)]);

/** In UTF-16. @param {string} text @param {number} offset @returns {Position} */
export function positionAt(text, offset) {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return { line: lines.length - 1, character: lines[lines.length - 1].length };
}

export class Client extends EventEmitter {
  /** What was last published, by URI. @type {Map<string, any[]>} */
  diagnostics = new Map();
  /** The open documents, by path. @type {Map<string, { text: string, version: number }>} */
  documents = new Map();
  #lastId = 0;
  #unread = Buffer.alloc(0);

  /** Paths are relative to `folder`. @param {string} binary @param {string} folder @param {string[]} options */
  constructor(binary, folder, options = []) {
    super();
    this.setMaxListeners(0);
    this.folder = folder;
    this.server = spawn(binary, ["lsp", ...options], { stdio: ["pipe", "pipe", "inherit"] });
    this.server.stdout.on("data", (bytes) => this.#read(bytes));
    this.exited = once(this.server, "close").then(([status, signal]) => status ?? signal);
  }

  /** @param {Buffer} bytes */
  #read(bytes) {
    this.#unread = Buffer.concat([this.#unread, bytes]);
    for (let header; (header = /^Content-Length: (\d+)\r\n\r\n/.exec(this.#unread.toString("latin1", 0, 64))); ) {
      const end = header[0].length + Number(header[1]);
      if (this.#unread.length < end) return;
      const message = JSON.parse(this.#unread.toString("utf8", header[0].length, end));
      this.#unread = this.#unread.subarray(end);
      if (message.method === "textDocument/publishDiagnostics")
        this.diagnostics.set(message.params.uri, message.params.diagnostics);
      if (message.method && "id" in message) this.send({ id: message.id, result: null });
      this.emit("message", message);
    }
  }

  /** The next message that passes the test. @param {(message: Message) => unknown} isWanted @returns {Promise<Message>} */
  next(isWanted) {
    return new Promise((resolve, reject) => {
      const fail = () => reject(new Error("the server ended"));
      const listen = (/** @type {Message} */ message) => {
        if (!isWanted(message)) return;
        this.off("message", listen);
        this.server.off("close", fail);
        resolve(message);
      };
      this.on("message", listen);
      this.server.once("close", fail);
    });
  }

  /** Writes them all at once. @param {Message[]} messages */
  send(...messages) {
    this.server.stdin.write(Buffer.concat(messages.map((it) => framed(JSON.stringify({ jsonrpc: "2.0", ...it })))));
  }

  /** @param {string} method @param {unknown} [params] */
  async request(method, params) {
    const id = ++this.#lastId;
    this.send({ id, method, params });
    const { result, error } = await this.next((it) => it.id === id && !it.method);
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  /** @param {object} params */
  async initialize(params = {}) {
    const result = await this.request("initialize", { rootUri: this.uri("."), capabilities: {}, ...params });
    this.send({ method: "initialized", params: {} });
    return result;
  }

  /** @param {string} path */
  uri(path) {
    return pathToFileURL(join(this.folder, path)).href;
  }

  /** @param {string} path @param {string} text */
  open(path, text) {
    this.documents.set(path, { text, version: 1 });
    this.send({ method: "textDocument/didOpen", params: { textDocument: { uri: this.uri(path), version: 1, text } } });
  }

  /** Edits this side's copy, and gives the message that says so.
   * @param {string} path @param {number} start @param {number} end @param {string} text @returns {Message} */
  splice(path, start, end, text) {
    const document = this.documents.get(path);
    if (!document) throw new Error(`${path} is not open`);
    const range = { start: positionAt(document.text, start), end: positionAt(document.text, end) };
    document.text = document.text.slice(0, start) + text + document.text.slice(end);
    const textDocument = { uri: this.uri(path), version: ++document.version };
    return { method: "textDocument/didChange", params: { textDocument, contentChanges: [{ range, text }] } };
  }

  /** @param {string} event Such as "didClose". @param {string} path @param {object} more */
  tell(event, path, more = {}) {
    if (event === "didClose") this.documents.delete(path);
    this.send({ method: `textDocument/${event}`, params: { textDocument: { uri: this.uri(path) }, ...more } });
  }

  async stop() {
    await this.request("shutdown");
    this.send({ method: "exit" });
    return this.exited;
  }
}
