interface Env {
  INGEST: DurableObjectNamespace<import("./src/index").Ingest>;
  PUBLISH: DurableObjectNamespace<import("./src/index").Publisher>;
  FEED: DurableObjectNamespace<import("./src/index").Feed>;
  MEDIA: Record<string, (...args: any[]) => Promise<any>>;
}
