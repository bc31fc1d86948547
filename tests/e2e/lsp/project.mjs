// One Worker with no faults, and the pieces that give it some.

export const config = `name = "chat"
main = "src/index.ts"
compatibility_date = "2026-10-01"
observability.enabled = true
durable_objects.bindings = [{ name = "ROOM", class_name = "Room" }]
migrations = [{ tag = "v1", new_sqlite_classes = ["Room"] }]
`;

export const room = `import { DurableObject } from "cloudflare:workers";
import { greet } from "./helper";

export class Room extends DurableObject {
  async join(name: string) {
    greet(name);
    await this.ctx.storage.put("last", name);
  }
}
`;

export const helper = `export function greet(name: string) {
  console.log(name);
}
`;

export const clean = {
  "wrangler.toml": config,
  "src/index.ts": `export { Room } from "./room";\nexport default {};\n`,
  "src/room.ts": room,
  "src/helper.ts": helper,
};

export const interval = "setInterval(() => console.log(name), 1000);";
export const leakyRoom = room.replace("greet(name);", interval);
export const leaky = { ...clean, "src/room.ts": leakyRoom };

/** `startup-alarm` has a fix. */
export const armingClass = (name) => `export class ${name} extends DurableObject {
  constructor(ctx, env) {
    super(ctx, env);
    ctx.blockConcurrencyWhile(async () => {
      await ctx.storage.setAlarm(Date.now() + 15_000);
    });
  }

  async alarm() {
    await this.ctx.storage.delete("text");
  }
}
`;
export const importLine = `import { DurableObject } from "cloudflare:workers";\n`;
export const arming = { ...clean, "src/room.ts": importLine + armingClass("Room") };

export const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
