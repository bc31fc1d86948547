// Filters, groups and orders an account's usage as Cloudflare's analytics do.
import { invocations, keyValueStorage, periodic, sqlStorage } from "./schema.mjs";

export const hourMs = 3_600_000;
export const timestamp = (time) => new Date(time).toISOString().replace(".000", "");

/** The rows that each dataset has for one hour of one namespace. */
const recordsOf = {
  [periodic]: (space, { objects = 0, gigabytes = 0.128, messages = 0, ...used }) => [
    {
      activeTime: Math.round(objects * 3.6e9),
      duration: objects * 3600 * gigabytes,
      rowsRead: used.rowsRead,
      rowsWritten: used.rowsWritten,
      storageReadUnits: used.readUnits,
      storageWriteUnits: used.writeUnits,
      storageDeletes: used.deletes,
      inboundWebsocketMsgCount: messages,
      sampleInterval: used.sampleInterval ?? 1,
    },
  ],
  [invocations]: (space, { requests = {}, millisecondsEach = 10, sampleInterval = 1 }) =>
    Object.entries(requests).map(([type, count]) => ({ type, requests: count, wallTime: count * millisecondsEach * 1000, sampleInterval })),
  [sqlStorage]: (space) => (space.storedBytes && !space.isKeyValue ? [{ storedBytes: space.storedBytes }] : []),
  [keyValueStorage]: (space) => (space.storedBytes && space.isKeyValue ? [{ storedBytes: space.storedBytes }] : []),
};

const tests = {
  undefined: (a, b) => a === b,
  neq: (a, b) => a !== b,
  geq: (a, b) => a >= b,
  gt: (a, b) => a > b,
  leq: (a, b) => a <= b,
  lt: (a, b) => a < b,
  in: (a, b) => b.includes(a),
};

function predicateOf(filter) {
  const parts = Object.entries(filter).map(([key, wanted]) => {
    if (key === "AND" || key === "OR") {
      const inner = wanted.map(predicateOf);
      return (record) => inner[key === "AND" ? "every" : "some"]((it) => it(record));
    }
    const [field, test] = key.split("_");
    return (record) => tests[test](record[field], wanted);
  });
  return (record) => parts.every((it) => it(record));
}

/** `selected` has the names of the fields of each group. Rows that `orderBy` leaves tied come in no useful order. */
export function rowsOf(account, dataset, { filter, limit, orderBy = [] }, selected) {
  const matches = predicateOf(filter);
  const { dimensions = [], sum = [], max = [], avg = [] } = selected;
  const spaces = account.namespaces.filter((it) => filter.namespaceId_in?.includes(it.id) ?? true).toReversed();
  const groups = new Map();
  for (let time = Date.parse(filter.datetimeHour_geq); time < Date.parse(filter.datetimeHour_lt); time += hourMs) {
    const datetimeHour = timestamp(time);
    for (const space of spaces) {
      const used = time <= account.now && (space.usage?.((time - account.origin) / hourMs) ?? (dataset.includes("Storage") && {}));
      for (const record of used ? recordsOf[dataset](space, used) : []) {
        Object.assign(record, { namespaceId: space.id, datetimeHour });
        if (!matches(record)) continue;
        const key = dimensions.map((it) => record[it]).join(" ");
        if (!groups.has(key)) groups.set(key, { dimensions: record, sum: {}, max: {}, avg: {}, count: 0 });
        const group = groups.get(key);
        group.count++;
        for (const it of sum) group.sum[it] = (group.sum[it] ?? 0) + (record[it] ?? 0);
        for (const it of max) group.max[it] = Math.max(group.max[it] ?? 0, record[it]);
        for (const it of avg) group.avg[it] = ((group.avg[it] ?? 0) * (group.count - 1) + record[it]) / group.count;
      }
    }
  }
  const order = orderBy.map((it) => it.replace("_ASC", ""));
  const compare = (a, b) => {
    const field = order.find((it) => a.dimensions[it] !== b.dimensions[it]);
    return field ? (a.dimensions[field] < b.dimensions[field] ? -1 : 1) : 0;
  };
  return [...groups.values()].sort(compare).slice(0, limit);
}
