import type { Host, Json } from "../contract.ts";
import { toPlainJson } from "./commented_json.ts";
import { textOfFile } from "./native_store.ts";

/** Reads one of a CLI's own JSON files. A missing file has no fields. */
export function readJsonFile(path: string, host: Host): Json {
  try {
    return parseSettings(Deno.readTextFileSync(path), host);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) {
      return host.parseJson("");
    }
    throw error;
  }
}

/** Reads JSON as CLIs take it, with comments and trailing commas. Broken text has no fields. */
export function parseSettings(text: string, host: Host): Json {
  // Most files are plain JSON, and the other parser takes time to load.
  const plain = host.parseJson(text);
  return plain.value !== undefined ? plain : host.parseJson(toPlainJson(text));
}

/** The fields of a JSON file, where there is no host. A file that can't be read has none. */
export function readFields(path: string): Record<string, unknown> {
  try {
    return fieldsOf(JSON.parse(textOfFile(path)));
  } catch {
    return {};
  }
}

/** The fields of an object. Anything else has none. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && !Array.isArray(value) ? { ...value } : {};
}
