import { LmctlError, reasonOf } from "../error.ts";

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
