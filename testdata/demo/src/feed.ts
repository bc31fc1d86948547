import { DurableObject } from "cloudflare:workers";

export class Feed extends DurableObject<Env> {
  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    ctx.storage.sql.exec("CREATE TABLE IF NOT EXISTS events (id INTEGER PRIMARY KEY, type TEXT)");
    ctx.storage.sql.exec("INSERT INTO events (type) VALUES (?)", "stream/woken");
  }

  recent() {
    setInterval(() => console.log("feed size", this.ctx.storage.sql.databaseSize), 30_000);
    return this.ctx.storage.sql.exec("SELECT * FROM events ORDER BY id DESC LIMIT 20").toArray();
  }
}
