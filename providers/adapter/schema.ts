/** Asks in the prompt for a JSON Schema that a CLI's own structured output can't take. */

/** The message, with a request for a reply that meets the schema. */
export function withSchemaRequest(text: string, schema: object | undefined): string {
  if (!schema) return text;
  const request = "Reply with only JSON that is valid against this JSON Schema, and no other text:";
  return `${text}\n\n${request}\n${JSON.stringify(schema)}`;
}
