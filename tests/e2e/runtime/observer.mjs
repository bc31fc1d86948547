// Runs inside workerd, around an example's classes. Events go to standard output, so watching wakes nothing.

const report = (env, event) => console.log(`event ${JSON.stringify({ side: env.SIDE, ...event })}`);

/** A subclass that behaves the same, reports each wake and finished alarm, and answers questions. */
export function observed(Example) {
  class Observed extends Example {
    constructor(ctx, env) {
      report(env, { type: "wake" });
      super(ctx, env);
    }

    pendingAlarm() {
      return this.ctx.storage.getAlarm();
    }

    stored(key) {
      return this.ctx.storage.get(key);
    }
  }
  if (!Example.prototype.alarm) return Observed;
  return class extends Observed {
    async alarm(info) {
      await super.alarm(info);
      const next = await this.pendingAlarm();
      report(this.env, { type: "alarm", nextIn: next && next - Date.now() });
    }
  };
}

/** Passes the test's calls and WebSockets on to one object: that of `binding`, unless the address names another. */
export function callerOf(binding) {
  return {
    async fetch(request, env) {
      const { pathname, searchParams } = new URL(request.url);
      const object = env[pathname.slice(1) || binding].getByName(searchParams.get("name") ?? "main");
      if (request.headers.has("Upgrade")) return object.fetch(request);
      const { method, args } = await request.json();
      try {
        return Response.json({ result: await object[method](...args) });
      } catch (error) {
        return Response.json({ error: String(error) });
      }
    },
  };
}
