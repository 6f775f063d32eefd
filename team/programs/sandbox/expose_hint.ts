/** Reads the output of a confined command that failed, for what it may have missed. */
import { homePath, shortPath } from "../../base/platform/mod.ts";
import { shellWord } from "../../words.ts";
import { environmentOf } from "./environment.ts";
import { isIn, look, placeOf, userHome } from "./paths.ts";
import { exposedPorts, hasNetwork, type Policy } from "./policy.ts";
import { isVisible, viewOf } from "./view.ts";

const REFUSED =
  /refused|(could not|couldn't|can't|cannot|failed to|unable to) connect|can't reach/i;
const PORT =
  /(?:localhost|127\.0\.0\.1|\[?::1\]?)(?:['")]*,? ?(?:on )?port[ =]|:|', )(\d{2,5})\b|\.s\.PGSQL\.(\d+)/gi;
const NO_NETWORK =
  /EAI_AGAIN|\bENOTFOUND|ENETUNREACH|network is unreachable|(could not|couldn't) resolve host|failure in name resolution|dns error|dial tcp: lookup/i;
const NO_FILE =
  /no such file|\bENOENT|not found|not exist|(cannot|can't|couldn't|could not|unable to) (open|find|read|access)/i;
const NO_WRITING = /read-only file system|\bEROFS/i;
const PATH = /(?<![\w.:/])~?\/[^\s'"`:,;()<>]+/g;
const NO_VARIABLE =
  /not set|unset|missing|required|undefined|not defined|not found|not present|must be|KeyError|empty/i;
const ITEMS_NAMED = 4;

/** The items of `expose=` that an output points to. */
export function itemsToExpose(output: string, policy: Policy): string[] {
  const lines = output.split("\n");
  const having = (sign: RegExp): string => lines.filter((line) => sign.test(line)).join("\n");
  const view = viewOf(policy);
  const { passed, set } = environmentOf(policy, view);
  const ports = [...having(REFUSED).matchAll(PORT)].map(([, port, ofSocket]) => port ?? ofSocket)
    .filter((port) => !hasNetwork(policy) && !exposedPorts(policy).includes(Number(port)));
  const variables = (having(NO_VARIABLE).match(/\b[A-Z][A-Z\d_]{2,}\b/g) ?? [])
    .filter((name) => Deno.env.has(name) && !passed.includes(name) && !(name in set))
    .filter((name) => !/^(LMCTL_.*|PWD)$/.test(name));
  const hidden = pathsIn(having(NO_FILE)).filter((path) => !isVisible(view, path));
  return [
    ...new Set([
      ...ports,
      ...variables.map((name) => `$${name}`),
      ...hidden.map(itemFor),
      ...pathsIn(having(NO_WRITING)).map((path) => `${itemFor(path)}:rw`),
      ...!hasNetwork(policy) && NO_NETWORK.test(output) ? ["network"] : [],
    ]),
  ].slice(0, ITEMS_NAMED);
}

/** The start of the hint for a command that has failed. `items` is undefined if it wasn't confined. */
export function confinedHint(items: readonly string[] | undefined): string {
  if (!items) return "";
  if (items.length === 0) {
    return "it ran confined, with only those of your files, ports and variables that expose= names; ";
  }
  const more = items.includes("network") ? ", or have setup= download what it needs" : "";
  const list = items.join(",");
  const value = shellWord(list) === list || !/\s/.test(list) ? list : `"${list}"`;
  return `it ran confined, and its output suggests expose=${value} in the teamfile${more}; otherwise `;
}

/** The user's files that a text names. One in a private home is taken for the same in theirs. */
function pathsIn(text: string): string[] {
  const own = placeOf(homePath());
  const home = userHome() ?? "/";
  return (text.match(PATH) ?? []).map((path) => path.replace(/\.+$/, "").replace(/^~/, home))
    .map((path) =>
      isIn(path, own)
        ? path.replace(/^.*?\/homes\/(?:[^/]+\/)?(?:home|check-\w+)(?=\/)/, home)
        : path
    )
    .filter((path) => look(path) && !isIn(placeOf(path), own) && !isIn(home, path));
}

function itemFor(path: string): string {
  const short = shortPath(path, homePath());
  return short.startsWith("~") ? short : path;
}
