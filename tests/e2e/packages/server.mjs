// Serves a folder on loopback, as a registry or a forge. It has its own thread, since the tests block theirs.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";

/** The URL of the folder, until the test ends. */
export async function serve(test, folder) {
  const worker = new Worker(new URL(import.meta.url), { workerData: folder });
  test.after(() => worker.terminate());
  const [port] = await once(worker, "message");
  return `http://127.0.0.1:${port}`;
}

if (!isMainThread) {
  const server = createServer((request, response) =>
    readFile(join(workerData, new URL(request.url, "http://localhost").pathname)).then(
      (body) => response.setHeader("content-type", body[0] === "{".charCodeAt(0) ? "application/json" : "application/octet-stream").end(body),
      () => response.writeHead(404).end("{}"),
    ),
  );
  server.listen(0, "127.0.0.1", () => parentPort.postMessage(server.address().port));
}
