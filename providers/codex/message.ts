/** What codex is sent: a message and its schema. */
import { withSchemaRequest } from "../adapter/schema.ts";
import type { Host, Json, Turn } from "../contract.ts";

/** The folder among the scratch files for messages that the member must read for itself. */
export const LONG_MESSAGES = "messages";

/** The text of a message. It asks for a schema that codex can't take. */
export function messageText({ text, schema }: Pick<Turn, "text" | "schema">, host: Host): string {
  const whole = strictSchema(schema, host) ? text : withSchemaRequest(text, schema);
  if (whole.length <= MAX_MESSAGE) return whole;
  const path = host.scratchFile(`${LONG_MESSAGES}/message-${crypto.randomUUID()}.txt`, whole);
  return `This message is too long to send directly. Read all of it from ${path}, then act on it.`;
}

/** The schema, if it is of the strict kind. codex sends it as that, and the API refuses any other. */
export function strictSchema(schema: object | undefined, host: Host): object | undefined {
  const root = host.parseJson(JSON.stringify(schema ?? {}));
  return root.string("type") === "object" && isStrict(root) ? schema : undefined;
}

/** codex refuses a message of more characters. */
const MAX_MESSAGE = 1024 * 1024;

const STRICT_KEYWORDS = new Set([
  ...["$schema", "title", "description", "type", "enum", "properties", "required"],
  ...["additionalProperties", "items", "minItems", "maxItems", "minimum", "maximum"],
]);

/** Every value has a type, and every object requires all of its properties and allows no others. */
function isStrict(schema: Json): boolean {
  const type = schema.string("type");
  if (!type || !schema.entries().every(([keyword]) => STRICT_KEYWORDS.has(keyword))) return false;
  if (type !== "object") return type !== "array" || isStrict(schema.at("items"));
  const required = schema.list("required").map((name) => name.string());
  const properties = schema.entries("properties");
  return schema.boolean("additionalProperties") === false &&
    properties.length > 0 && properties.length === required.length &&
    properties.every(([name, property]) => required.includes(name) && isStrict(property));
}
