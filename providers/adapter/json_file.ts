import type { Host, Json } from "../contract.ts";

/** Reads one of a CLI's own JSON files. A missing file has no fields. */
export function readJsonFile(path: string, host: Host): Json {
  try {
    return host.parseJson(withoutComments(Deno.readTextFileSync(path)));
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) {
      return host.parseJson("");
    }
    throw error;
  }
}

/** Settings as CLIs take them, made plain JSON: no byte order mark, comments or trailing commas. */
export function withoutComments(text: string): string {
  return text.trim()
    .replace(/("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[^]*?\*\//g, "$1")
    .replace(/("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g, "$1");
}
