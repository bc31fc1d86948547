// Runs inside workerd: the other objects that some examples call, and that their pages do not show.
import { DurableObject } from "cloudflare:workers";

export class Stock extends DurableObject {
  reserve(item) {
    if (item === "a reset") this.ctx.abort();
    return "reserved";
  }
}

export class Watchers extends DurableObject {
  subscribe() {
    // The faulty example takes a callback, and the corrected one a name.
    return this.env.BUILD.getByName("main").watch(this.env.SIDE === "faulty" ? () => {} : "main");
  }
}
