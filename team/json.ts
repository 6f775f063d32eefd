import type { Json, Line } from "../providers/contract.ts";
import { ifExists, LmctlError, reasonOf } from "./error.ts";
import { readLines } from "./lines.ts";

/** Checked reading of a value that came from outside. */
export class JsonReader implements Json {
  readonly value: unknown;

  constructor(value: unknown) {
    this.value = value;
  }

  at(path: string): Json {
    return new JsonReader(this.#find(path));
  }

  string(path = ""): string | undefined {
    const value = this.#find(path);
    return typeof value === "string" ? value : undefined;
  }

  number(path = ""): number | undefined {
    const value = this.#find(path);
    return typeof value === "number" && Number.isFinite(value) ? value : undefined;
  }

  boolean(path = ""): boolean | undefined {
    const value = this.#find(path);
    return typeof value === "boolean" ? value : undefined;
  }

  list(path = ""): Json[] {
    const value = this.#find(path);
    return Array.isArray(value) ? value.map((item) => new JsonReader(item)) : [];
  }

  entries(path = ""): [string, Json][] {
    const value = this.#find(path);
    if (!isObject(value)) return [];
    return Object.entries(value).map(([key, item]) => [key, new JsonReader(item)]);
  }

  #find(path: string): unknown {
    let value = this.value;
    for (const key of path === "" ? [] : path.split(".")) {
      if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return;
      value = Reflect.get(value, key);
    }
    return value;
  }
}

/** A line of a program's output. */
export class OutputLine extends JsonReader implements Line {
  readonly stream: Line["stream"];
  readonly text: string;

  constructor(stream: Line["stream"], text: string) {
    super(stream === "stdout" && /^\s*\{/.test(text) ? parseOrNothing(text) : undefined);
    this.stream = stream;
    this.text = text.endsWith("\r") ? text.slice(0, -1) : text;
  }
}

/** Reads JSON text. Text that isn't JSON has no fields. */
export function parseJson(text: string): Json {
  return new JsonReader(parseOrNothing(text));
}

/** Reads a file of JSON lines in bounded memory. A missing file has none. */
export async function* readJsonLines(path: string): AsyncGenerator<Json> {
  const reader = ifExists(() => Deno.openSync(path))?.readable.getReader();
  if (!reader) return;
  try {
    for await (const lines of readLines(reader)) {
      yield* lines.map(parseJson).filter((row) => row.value !== undefined);
    }
  } finally {
    await reader.cancel();
  }
}

function parseOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The object in a file's text. `cannot` begins the error, as in "Cannot import x.json". */
export function parseObject(text: string, cannot: string): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (thrown) {
    throw new LmctlError("invalid", `${cannot}: ${syntaxProblem(text, thrown)}`);
  }
  if (isObject(value)) return value;
  throw new LmctlError("invalid", `${cannot}: it must hold one JSON object, in { }`);
}

function syntaxProblem(text: string, thrown: unknown): string {
  if (text.trim() === "") return "it is empty";
  if (text.includes("\0")) return "it isn't UTF-8 text";
  const causes: [RegExp, string][] = [
    [/^\s*```/, "remove the code fence around it"],
    [/^\s*(\/\/|\/\*|#)/m, "JSON has no comments"],
    [/,\s*[\]}]\s*[,\]}\n]/, "JSON has no comma before ] or }"],
    [/[{,]\s*['“”‘’]/, 'JSON takes only straight double quotes (")'],
  ];
  const cause = causes.find(([sign]) => sign.test(text))?.[1];
  const said = reasonOf(thrown).replace(/\s+/g, " ");
  return `it isn't valid JSON (${said})${cause ? `; ${cause}` : ""}`;
}
