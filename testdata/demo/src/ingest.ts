import { DurableObject } from "cloudflare:workers";

export class Ingest extends DurableObject<Env> {
  async submit(clips: string[]) {
    await this.ctx.storage.put({ clips, status: "running" });
    await this.run(clips);
    return { accepted: true };
  }

  private async run(clips: string[]) {
    for (const clip of clips) await this.ctx.storage.put(`text:${clip}`, await this.env.MEDIA.transcribe(clip));
    await this.ctx.storage.put("status", "done");
  }
}
