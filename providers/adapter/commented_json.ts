import { parse, type ParseError } from "npm:jsonc-parser@3.3.1";

/** Takes the comments and trailing commas out of JSON. Broken text gives an empty string. */
export function toPlainJson(text: string): string {
  const errors: ParseError[] = [];
  const value: unknown = parse(text.trim(), errors, { allowTrailingComma: true });
  return errors.length > 0 ? "" : JSON.stringify(value);
}
