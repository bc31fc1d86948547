export { Feed } from "./feed";
export { Ingest } from "./ingest";
export { Publisher } from "./publisher";
export default {
  async fetch(request: Request, env: Env) {
    const [, action, show] = new URL(request.url).pathname.split("/");
    if (action === "ingest") return Response.json(await env.INGEST.getByName(show).submit(await request.json()));
    if (action === "publish") return Response.json(await env.PUBLISH.getByName(show).release(await request.json()));
    return Response.json(await env.FEED.getByName(show).recent());
  },
};
