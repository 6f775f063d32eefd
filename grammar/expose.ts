/** The items of `expose=`, each of which opens one thing to confined commands. */
import { readNames } from "./account_values.ts";
import { PLACEHOLDER } from "./values.ts";

export type ExposeItem =
  | { kind: "path"; path: string; writable: boolean }
  | { kind: "port"; port: number }
  | { kind: "variable"; name: string }
  | { kind: "network" };

const VARIABLE = /^\$(?:([a-z_]\w*)|\{([a-z_]\w*)\})$/i;
const MAX_PORT = 65535;

/** Signs that an item, which would be read as a path, was meant as something else. */
const MISTAKES: [RegExp, string][] = [
  [/\p{Cc}/u, "an item can't hold a control character"],
  [
    /[;，、]|^["'“‘[]|\s(?:[$~/]|\d+$|network$)|^(?:\d+|\$\w+|network)\s/i,
    'put commas between items, as in expose="5432,$DATABASE_URL"',
  ],
  [/^\$\{?HOME\}?\//, "write your home folder as ~, as in ~/data"],
  [/^\$?\w+=/, "name only the variable, as in $DATABASE_URL; its value comes from your shell"],
  [/^\$|^%\w+%$/, "write a variable as $NAME, and a path with no variable in it"],
  [
    /^(?:localhost|127\.0\.0\.1|port)?:\d+$|^\d+(?:[-:]\d+|\/(?:tcp|udp))$/i,
    "give each port of your loopback as a bare number, as in 5432,6379",
  ],
  [
    /^[a-z][\w+.-]*:\/\/|^[\w.-]+:\d+$|^\d+(?:\.\d+){3}$/i,
    "give a port of your loopback, as in 5432, or network for other hosts",
  ],
  [/^(?:yes|no|true|false|all|none)$/i, "list paths, ports, $VARIABLES or network"],
  [/^(?:\d+|network)?:r[ow]$/i, "only a path takes :rw, as in ~/data:rw"],
  [/\\/, "put / between folders"],
  [/:(?!r[ow]$)[^/]*$/i, "a path is read-only, or ends in :rw"],
  [/[*?{}]/, "name a file or a folder, with no wildcard"],
  [/^~[^/:]/, "~ stands only for your own home folder, as in ~/data"],
];

/** What an item opens. Whatever is no port, variable or `network` is a path. */
export function parseExposeItem(text: string): ExposeItem {
  if (text.toLowerCase() === "network") return { kind: "network" };
  if (/^\d+$/.test(text)) return { kind: "port", port: Number(text) };
  const variable = text.match(VARIABLE);
  if (variable) return { kind: "variable", name: variable[1] ?? variable[2] };
  return { kind: "path", path: text.replace(/:r[ow]$/i, ""), writable: /:rw$/i.test(text) };
}

/** An item as `expose=` spells it. */
export function exposeItemText(item: ExposeItem): string {
  if (item.kind === "network") return "network";
  if (item.kind === "port") return String(item.port);
  if (item.kind === "variable") return `$${item.name}`;
  if (item.writable) return `${item.path}:rw`;
  // A link may lead to a name that ends like a mode.
  return /:r[ow]$/i.test(item.path) ? `${item.path}:ro` : item.path;
}

/** The items of a list with commas. An invalid list opens nothing. */
export function readExpose(list: string): string[] {
  return exposeProblem(list) ? [] : readNames(list);
}

/** What to write instead, if a list has an item that wouldn't open what its author meant. */
export function exposeProblem(list: string): string | undefined {
  return readNames(list).map(itemProblem).find((problem) => problem !== undefined);
}

function itemProblem(text: string): string | undefined {
  const item = parseExposeItem(text);
  if (PLACEHOLDER.test(text)) return "fill in the item";
  if (item.kind === "path") return MISTAKES.find(([sign]) => sign.test(text))?.[1];
  if (item.kind === "variable" && /^(?:HOME|LMCTL_\w*)$/.test(item.name)) {
    return `$${item.name} can't be passed in; to expose a folder, give its path`;
  }
  const isBadPort = item.kind === "port" && (item.port < 1 || item.port > MAX_PORT);
  return isBadPort ? `a port is a number from 1 to ${MAX_PORT}` : undefined;
}
