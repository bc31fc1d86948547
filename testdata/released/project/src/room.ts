import { DurableObject } from "cloudflare:workers";

const period = 30_000;

export class Room extends DurableObject {
  watch() {
    setInterval(() => console.log("still here"), 60_000);
  }

  async start() {
    await this.ctx.storage.setAlarm(Date.now() + period);
  }

  async alarm() {
    await this.ctx.storage.setAlarm(Date.now() + period);
  }
}
