/** What claude is sent: a message, its images and its schema. */
import { withoutSlashCommand } from "../adapter/invocation.ts";
import { withSchemaRequest } from "../adapter/schema.ts";
import type { Turn } from "../contract.ts";

type Message = Pick<Turn, "text" | "images" | "schema">;

/** The text of a message. It asks for a schema that `--json-schema` can't take. */
export function messageText({ text, schema }: Message): string {
  return withoutSlashCommand(schemaArgument(schema) ? text : withSchemaRequest(text, schema));
}

/** A message as a line of `--input-format stream-json`. */
export function userLine(message: Message, uuid: string): object {
  const text = messageText(message);
  const images = (message.images ?? []).map(({ path, mediaType }) => {
    const data = Deno.readFileSync(path).toBase64();
    return { type: "image", source: { type: "base64", media_type: mediaType, data } };
  });
  const content = images.length > 0 ? [...images, { type: "text", text }] : text;
  return { type: "user", uuid, message: { role: "user", content } };
}

/** The value of `--json-schema`. It becomes the input of a tool, so it must describe an object. */
export function schemaArgument(schema: object | undefined): string | undefined {
  if (!schema || !("type" in schema) || schema.type !== "object") return undefined;
  if (!hasOnlyKnownKeywords(schema)) return undefined;
  // claude 2.1.358 refuses to start if `$schema` names a draft other than 7.
  const json = JSON.stringify({ ...schema, $schema: undefined });
  return json.length <= MAX_ARGUMENT ? json : undefined;
}

/** Linux takes 128 KiB in one argument, and a character is at most three bytes. */
const MAX_ARGUMENT = 40_000;

/** Keywords whose value is a schema or a list of them, holds schemas by name, or is plain data. */
const WITH_SCHEMAS = ["items", "additionalProperties", "anyOf", "oneOf", "allOf", "not"];
const WITH_NAMES = ["properties", "$defs", "definitions"];
const PLAIN = [
  ...["$schema", "$ref", "title", "description", "default", "examples", "type", "enum", "const"],
  ...["required", "minItems", "maxItems", "uniqueItems", "minimum", "maximum", "multipleOf"],
  ...["minLength", "maxLength", "pattern"],
];

/** claude refuses to start on a keyword that it doesn't know, such as one of a later draft. */
function hasOnlyKnownKeywords(schema: unknown): boolean {
  if (typeof schema !== "object" || schema === null) return true;
  if (Array.isArray(schema)) return schema.every(hasOnlyKnownKeywords);
  return Object.entries(schema).every(([keyword, value]) => {
    if (WITH_NAMES.includes(keyword)) return Object.values(value ?? {}).every(hasOnlyKnownKeywords);
    return WITH_SCHEMAS.includes(keyword) ? hasOnlyKnownKeywords(value) : PLAIN.includes(keyword);
  });
}
