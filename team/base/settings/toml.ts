/** Reads `config.toml`, and finds the line that a key is on. */
import { LmctlError } from "../../error.ts";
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
  const lines = text.split(/(?<=\n)/);
  const { parse, TomlError } = await import("npm:smol-toml@1.9.1");
  try {
    const placeOf = (key: readonly string[]): string => `${path}:${lineOf(key, lines, parse)}`;
    return { values: parse(text), placeOf };
  } catch (thrown) {
    if (!(thrown instanceof TomlError)) throw thrown;
    // The rest of its message quotes the lines nearby, which may hold a secret.
    const [reason] = thrown.message.replace("Invalid TOML document: ", "").split("\n");
    const line = shownLine(lines.slice(0, thrown.line));
    throw new LmctlError("invalid", `Cannot read ${path}:${thrown.line}: ${reason}: ${line}`, {
      hint: "it is TOML, as in `daily_budget_usd = 2.50` or `mailbox_queue_enabled = true`",
    });
  }
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) &&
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

/**
 * The parser keeps no positions, so this searches for the shortest start of the file that has the
 * key. A start that ends inside a value is taken on to that value's end.
 */
function lineOf(key: readonly string[], lines: string[], parse: (text: string) => unknown): number {
  const isWithin = (count: number): boolean => {
    for (let end = count; end <= Math.min(lines.length, count + 100); end++) {
      try {
        const values = parse(lines.slice(0, end).join(""));
        return key.reduce((at, name) => isTable(at) ? at[name] : at, values) !== undefined;
      } catch {
        continue;
      }
    }
    return true;
  };
  let [low, high] = [1, lines.length];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (isWithin(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
