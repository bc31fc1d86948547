// The part of Cloudflare's analytics schema that is about Durable Objects.
import { buildSchema } from "graphql";

export const periodic = "durableObjectsPeriodicGroups";
export const invocations = "durableObjectsInvocationsAdaptiveGroups";
export const sqlStorage = "durableObjectsSqlStorageGroups";
export const keyValueStorage = "durableObjectsStorageGroups";

const typed = (type, names) => Object.fromEntries(names.split(" ").map((name) => [name, type]));
const time = { datetimeHour: "Time" };

/** Each dataset's groups of fields. `type`, and `avg` of the periodic one, are newer than the published schema. */
const datasets = {
  [periodic]: {
    dimensions: { ...time, ...typed("string", "namespaceId objectId") },
    sum: {
      duration: "float64",
      ...typed("uint64", "activeTime cpuTime rowsRead rowsWritten storageReadUnits storageWriteUnits storageDeletes"),
      ...typed("uint64", "inboundWebsocketMsgCount outboundWebsocketMsgCount subrequests"),
    },
    avg: { sampleInterval: "float64" },
  },
  [invocations]: {
    dimensions: { ...time, ...typed("string", "namespaceId objectId scriptName environmentName status type") },
    sum: typed("uint64", "requests errors wallTime responseBodySize"),
    avg: { sampleInterval: "float64" },
  },
  [sqlStorage]: { dimensions: { ...time, namespaceId: "string" }, max: { storedBytes: "uint64" } },
  [keyValueStorage]: { dimensions: time, max: { storedBytes: "uint64" } },
};

/** The datasets, without the datasets and fields that are named in `lacks`. */
export function datasetsWithout(lacks) {
  const prune = (part) => {
    if (typeof part === "string") return part;
    const kept = Object.entries(part).filter(([name]) => !lacks.includes(name)).map(([name, it]) => [name, prune(it)]);
    return Object.fromEntries(kept.filter(([, it]) => Object.keys(it).length > 0));
  };
  return prune(datasets);
}

function typesOf(name, groups) {
  const dimensions = Object.entries(groups.dimensions);
  const filters = dimensions.flatMap(([field, type]) => [
    ...["", "_geq", "_gt", "_leq", "_lt", "_neq"].map((test) => `${field}${test}: ${type}`),
    `${field}_in: [${type}!]`,
  ]);
  const fieldsOf = (fields) => Object.entries(fields).map(([field, type]) => `${field}: ${type}!`).join(" ");
  return `
    input ${name}Filter { AND: [${name}Filter!] OR: [${name}Filter!] ${filters.join(" ")} }
    enum ${name}Order { ${dimensions.map(([field]) => `${field}_ASC`).join(" ")} }
    type ${name} { ${Object.keys(groups).map((group) => `${group}: ${name}_${group}`).join(" ")} }
    ${Object.entries(groups).map(([group, fields]) => `type ${name}_${group} { ${fieldsOf(fields)} }`).join("\n")}`;
}

export function schemaOf(offered) {
  const each = (line) => Object.keys(offered).map(line).join("\n");
  return buildSchema(`
    scalar string scalar bool scalar int64 scalar uint64 scalar float64 scalar Time
    type Query { viewer: viewer }
    input AccountFilter { accountTag: string! }
    type viewer { accounts(filter: AccountFilter): [account!]! }
    type account {
      settings: AccountSettings
      ${each((it) => `${it}(filter: ${it}Filter!, limit: uint64!, orderBy: [${it}Order!]): [${it}!]!`)}
    }
    type AccountSettings { ${each((it) => `${it}: Settings!`)} }
    type Settings {
      availableFields: [string!]! enabled: bool! maxDuration: int64! maxNumberOfFields: int64! maxPageSize: int64! notOlderThan: int64!
    }
    ${each((it) => typesOf(it, offered[it]))}`);
}
