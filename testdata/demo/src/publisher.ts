import { DurableObject } from "cloudflare:workers";

export class Publisher extends DurableObject<Env> {
  async release(channels: string[]) {
    await this.ctx.storage.put({ channels, status: "running" });
    this.ctx.waitUntil(this.upload(channels));
    return { accepted: true };
  }

  private async upload(channels: string[]) {
    for (const channel of channels) await this.env.MEDIA.upload(channel);
    await this.ctx.storage.put("status", "done");
  }
}
