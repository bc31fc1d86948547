// Reads the compatibility flags out of a workerd binary. No package ships them as text, but the binary embeds
// the compiled Cap'n Proto schema of its `CompatibilityFlags` struct, whose annotations are the table.
import { Message, TextList, utils } from "capnp-es";
import { Node } from "capnp-es/capnp/schema";

// The ids that workerd's src/workerd/io/compatibility-date.capnp gives the struct and its annotations.
const flagsStruct = 0x8f8c1b68151b6cefn;
const enableFlag = 0xb6dabbc87cd1b03en;
const disableFlag = 0xd145cf1adc42577cn;
const enableDate = 0x91a5d5d7244cf6d0n;
const impliedByAfterDate = 0xe3e5a63e76284d89n;

const wordBytes = 8;

/**
 * @typedef {object} Flag
 * @property {string} name
 * @property {string} disableName
 * @property {string} date
 * @property {string[]} impliedBy
 * @property {string} impliedFrom
 */

/**
 * A schema node is a message of one segment: a pointer to the root struct, then that struct, which begins
 * with its id. Such a pointer's offset, its first four bytes, is zero.
 * @param {Buffer} binary
 */
function findSchema(binary) {
  const id = Buffer.alloc(wordBytes);
  id.writeBigUInt64LE(flagsStruct);
  for (let at = binary.indexOf(id, wordBytes); at >= 0; at = binary.indexOf(id, at + 1)) {
    const start = at - wordBytes;
    if (binary.readUInt32LE(start) !== 0 || binary.readUInt32LE(start + 4) === 0) continue;
    const length = Math.floor((binary.length - start) / wordBytes) * wordBytes;
    const segment = new Uint8Array(binary.subarray(start, start + length));
    const node = new Message(segment.buffer, false, true).getRoot(Node);
    if (node.displayName.endsWith(":CompatibilityFlags")) return node;
  }
  throw new Error("this workerd binary embeds no CompatibilityFlags schema; its layout may have changed");
}

/**
 * Reads a struct of one name or a list of names, which are those of fields, and then a date.
 * @param {import("capnp-es").Pointer} pointer
 */
function readImplication(pointer) {
  const struct = /** @type {import("capnp-es").Struct} */ (pointer);
  const isList = utils.getUint16(0, struct) === 1;
  return {
    fields: isList ? [...utils.getList(0, TextList, struct)] : [utils.getText(0, struct)],
    date: utils.getText(1, struct),
  };
}

/**
 * The flags in the schema's order, which is the order in which the runtime applies implications.
 * @param {Buffer} binary
 * @returns {Flag[]}
 */
export function readFlags(binary) {
  const fields = new Map([...findSchema(binary).struct.fields].map((field) => [field.name, [...field.annotations]]));
  /** @type {(field: string, id: bigint) => string} */
  const text = (field, id) => fields.get(field)?.find((annotation) => annotation.id === id)?.value.text ?? "";

  return [...fields]
    .filter(([field]) => text(field, enableFlag))
    .map(([field, annotations]) => {
      const implications = annotations.filter(({ id }) => id === impliedByAfterDate);
      if (implications.length > 1) throw new Error(`${field} is implied from several dates; the table holds one`);
      const implication = implications[0] && readImplication(implications[0].value.struct);
      return {
        name: text(field, enableFlag),
        disableName: text(field, disableFlag),
        date: text(field, enableDate),
        impliedBy: implication?.fields.map((other) => text(other, enableFlag)) ?? [],
        impliedFrom: implication?.date ?? "",
      };
    });
}
