import Ajv from "ajv";
import { readFileSync } from "node:fs";

const ajv = new Ajv({ strict: false, validateFormats: false });

/** One of GitHub's published OpenAPI descriptions. It is read strictly: no member may be unknown to it. */
export class Description {
  #validators = new Map();

  constructor(name) {
    this.document = JSON.parse(readFileSync(new URL(`../node_modules/@octokit/openapi/generated/${name}.json`, import.meta.url)));
  }

  /** What is wrong with a request, or with the members of the stand-in's answer to it. */
  problems(template, { method, url, body }, answer) {
    const operation = this.document.paths[template]?.[method.toLowerCase()];
    if (!operation) return [`${method} ${template} is not described`];
    const known = (operation.parameters ?? []).map((it) => this.#resolve(it).name);
    const problems = [...url.searchParams.keys()].filter((it) => !known.includes(it)).map((it) => `unknown parameter ${it}`);
    const check = (holder, value, isWhole) => {
      const schema = this.#resolve(holder).content["application/json"].schema;
      if (!this.#validators.has(schema)) this.#validators.set(schema, ajv.compile(this.#closed(schema, isWhole)));
      const validate = this.#validators.get(schema);
      if (!validate(value)) problems.push(`${method} ${template}: ${JSON.stringify(validate.errors)}`);
    };
    if (operation.requestBody) check(operation.requestBody, body, true);
    if (answer.status < 300) check(operation.responses[answer.status], answer.body, false);
    return problems;
  }

  #resolve(node) {
    return node.$ref ? node.$ref.split("/").slice(1).reduce((it, key) => it[key], this.document) : node;
  }

  #closed(node, isWhole) {
    const schema = this.#resolve(node);
    const choices = schema.oneOf ?? schema.anyOf;
    if (choices) return { anyOf: choices.map((it) => this.#closed(it, isWhole)) };
    const closed = schema.type ? { type: schema.type, nullable: schema.nullable, enum: schema.enum } : {};
    if (schema.items) closed.items = this.#closed(schema.items, isWhole);
    if (schema.properties) {
      closed.properties = Object.fromEntries(Object.entries(schema.properties).map(([key, it]) => [key, this.#closed(it, isWhole)]));
      closed.additionalProperties = false;
      if (isWhole) closed.required = schema.required;
    }
    return closed;
  }
}
