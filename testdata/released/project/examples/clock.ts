import { DurableObject } from "cloudflare:workers";

export class Clock extends DurableObject {
  run() {
    setInterval(() => console.log("tick"), 1000);
  }
}
