/** Reads `config.toml`, and finds the line that a key is on. */
import type { AST } from "npm:toml-eslint-parser@1.0.3";
import { LmctlError } from "../../error.ts";
import { isObject } from "../../json.ts";
import { excerpt } from "../../words.ts";
import { fileText } from "../platform/mod.ts";

export interface TomlFile {
  values: Record<string, unknown>;
  /** The file's path and the line of a key, as `PATH:LINE`. */
  placeOf(key: readonly string[]): string;
}

const MAX_BYTES = 256 * 1024;

export async function readToml(path: string, bytes: Uint8Array): Promise<TomlFile> {
  if (bytes.length > MAX_BYTES) {
    throw new LmctlError("invalid", `Cannot read ${path}: it is larger than 256 KiB`);
  }
  const text = withPlainSpaces(fileText(bytes, path));
  const { getStaticTOMLValue, ParseError, parseTOML } = await import(
    "npm:toml-eslint-parser@1.0.3"
  );
  try {
    const tree = parseTOML(text);
    const placeOf = (key: readonly string[]): string =>
      `${path}:${lineOfKey(key, tree.body[0].body)}`;
    return { values: getStaticTOMLValue(tree), placeOf };
  } catch (thrown) {
    if (!(thrown instanceof ParseError)) throw thrown;
    const reason = thrown.message.replace(/^./, (first) => first.toLowerCase());
    const line = shownLine(text.split("\n", thrown.lineNumber));
    throw new LmctlError(
      "invalid",
      `Cannot read ${path}:${thrown.lineNumber}: ${reason}: ${line}`,
      {
        hint: "it is TOML, as in `daily_budget_usd = 2.50` or `mailbox_queue_enabled = true`",
      },
    );
  }
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return isObject(value) &&
    !(value instanceof Date);
}

/** TOML refuses no-break spaces and lone carriage returns, and the user couldn't see why. */
function withPlainSpaces(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(
    /"""(?:\\[^]|[^\\])*?"{3,5}|'''[^]*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*|\u00A0/g,
    (token) => token === "\u00A0" ? " " : token,
  );
}

/** The last of some lines. Once accounts or servers have begun, its value is left out. */
function shownLine(lines: string[]): string {
  const line = lines.at(-1)?.trim() ?? "";
  const maySecret = lines.some((each) => /^\W*(accounts?|mcp)/i.test(each));
  if (!maySecret || /^\[[^=]*$/.test(line)) return excerpt(line, 70);
  return `${line.match(/^[\w.]+\s*[=:]\s?/)?.[0] ?? ""}…`;
}

/** The line of the first entry that sets a key, or anything below it. */
function lineOfKey(
  key: readonly string[],
  entries: readonly (AST.TOMLKeyValue | AST.TOMLTable)[],
): number | undefined {
  for (const entry of entries) {
    const names = entry.key.keys.map((part) => part.type === "TOMLBare" ? part.name : part.value);
    if (names.some((name, at) => at < key.length && name !== key[at])) continue;
    const inner = entry.type === "TOMLTable" ? entry : entry.value;
    const hasEntries = inner.type === "TOMLTable" || inner.type === "TOMLInlineTable";
    if (names.length >= key.length || !hasEntries) return entry.loc.start.line;
    const line = lineOfKey(key.slice(names.length), inner.body);
    if (line !== undefined) return line;
  }
}
