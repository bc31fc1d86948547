// Stands in for `alchemy/cloudflare`. Its `Worker` has Alchemy prepare the upload, and keeps that instead of sending it.
import { relative, resolve } from "node:path";

const own = (file) => import(new URL(`node_modules/alchemy/lib/cloudflare/${file}.js`, import.meta.url));
const { unionCompatibilityFlags } = await own("compatibility-presets");
const { prepareWorkerMetadata } = await own("worker-metadata");

export const { DurableObjectNamespace } = await own("durable-object-namespace");
export const deployed = [];

const emptyAccount = { accountId: "none", get: async () => Response.json({ errors: [] }, { status: 404 }) };

export async function Worker(id, props) {
  const upload = await prepareWorkerMetadata(emptyAccount, {
    ...props,
    workerName: props.name,
    compatibilityFlags: unionCompatibilityFlags(props.compatibility, props.compatibilityFlags),
  });
  deployed.push({
    name: props.name,
    main: relative(".", resolve(props.cwd ?? ".", props.entrypoint)),
    compatibility_date: upload.compatibility_date,
    compatibility_flags: upload.compatibility_flags,
    observability: upload.observability,
    // Wrangler wants a tag on each step, and Alchemy sends none.
    migrations: [{ tag: "v1", ...upload.migrations }],
    durable_objects: { bindings: upload.bindings.filter(({ type }) => type === "durable_object_namespace") },
  });
  return { name: props.name };
}
