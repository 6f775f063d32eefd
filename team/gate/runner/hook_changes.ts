/** Takes a candidate's changes to the hooks out of it, so that it is judged by the base's. */
import { basename, isAbsolute, join } from "node:path";
import { ifExists } from "../../error.ts";
import {
  type ChangedEntry,
  gitOutput,
  LINK_MODE,
  readBlobs,
  SUBMODULE_MODE,
  type TreeEntry,
} from "../../base/git/mod.ts";
import { isObject, type JsonObject, parseJson } from "../../json.ts";
import { type BaseFiles, checkScripts } from "../guards/mod.ts";
import type { Hooks } from "./find_hooks.ts";

/** The settings of the programs that run hooks. */
const HOOK_SETTINGS = new RegExp(`(^|/)(${
  [
    "\\.pre-commit-config\\.ya?ml|prek\\.toml|\\.overcommit\\.yml|\\.gitlint",
    "\\.?lefthook(-local)?\\.\\w+|\\.(lefthook(-local)?|husky|git-hooks)/.*",
    "\\.(lintstaged|commitlint|husky)rc(\\.\\w+)?|(lint-staged|commitlint|husky)\\.config\\.\\w+",
    "\\.?(simple-git-hooks|nano-staged)\\.\\w+",
  ].join("|")
})$`);
const PACKAGE_KEYS = "lint-staged nano-staged husky simple-git-hooks pre-commit gitHooks commitlint"
  .split(" ");

/** Gives the entries that put the hooks back as the base has them, and a test for their files. */
export async function undoHookChanges(
  base: BaseFiles,
  hooks: Hooks,
  changes: readonly ChangedEntry[],
): Promise<{ entries: TreeEntry[]; isHookFile(path: string): boolean }> {
  const isOwn = (path: string): boolean =>
    HOOK_SETTINGS.test(path) ||
    hooks.places.some((place) =>
      `${path}/`.startsWith(`${place}/`) || place.startsWith(`${path}/`)
    );
  const commands = await commandsOf(base, hooks, isOwn);
  const { paths: scripts } = await checkScripts(base, { commands, folder: "" });
  const isHookFile = (path: string): boolean => isOwn(path) || scripts.has(path);
  const scriptTexts = await textsOf(base, [...scripts]);
  const words = new Set([...commands, ...scriptTexts.values()].join(" ").split(/[^\w:.-]+/));
  const entries: TreeEntry[] = [];
  for (const change of changes) {
    const { path, oldMode, oldId } = change;
    if (isHookFile(path)) entries.push({ path, mode: oldMode, id: oldId });
    else if (basename(path) === "package.json") {
      entries.push(...await undoInPackage(base.checkout, change, words));
    }
  }
  return { entries, isHookFile };
}

/** The shell commands in the hooks and their settings. */
async function commandsOf(
  base: BaseFiles,
  { files, names, hooksPath }: Hooks,
  isOwn: (path: string) => boolean,
): Promise<string[]> {
  const paths = [...base.files.keys()].filter((path) => isOwn(path) || path === "package.json");
  const texts = await textsOf(base, paths);
  for (const [path, file] of files) {
    if ("bytes" in file) texts.set(path, new TextDecoder().decode(file.bytes));
  }
  for (const path of isAbsolute(hooksPath) ? names.map((name) => join(hooksPath, name)) : []) {
    texts.set(path, ifExists(() => Deno.readTextFileSync(path)) ?? "");
  }
  return [...texts].flatMap(([path, text]) => {
    if (text.includes("\0")) return [];
    // A tracked hook may be a link, whose text is where it leads.
    if (base.files.get(path)?.mode === LINK_MODE) return [`./${path}`];
    if (path === "package.json") {
      text = JSON.stringify(PACKAGE_KEYS.map((key) => parseJson(text).at(key).value));
    } else if (!/\.(ya?ml|toml|jsonc?|[cm]?[jt]s)$|rc$/.test(path)) return [text];
    const found = text.matchAll(
      /\b(?:entry|run):\s+([^"'\s].*)|"((?:\\.|[^"\\\n])*)"|'([^'\n]*)'/g,
    );
    // A value of one word may as well name a file to look at, unless it says where to start it.
    return [...found].flatMap(([, entry, double, single]) =>
      entry ??
        (/\s|^\.\//.test(double ?? single) || path === "package.json" ? double ?? single : [])
    );
    // With -n, a shell only looks at a file, which is then the candidate's to show.
  }).map((command) => command.replace(/\b(ba|da|z|k)?sh -n\b/g, ":"));
}

/** Of a package.json, the hooks' sections go back, and the scripts that they name. */
async function undoInPackage(
  checkout: string,
  { path, status, mode, oldId, id }: ChangedEntry,
  words: ReadonlySet<string>,
): Promise<TreeEntry[]> {
  if (status === "D" || !mode.startsWith("100")) return [];
  const texts = await readBlobs(checkout, status === "M" ? [oldId, id] : [id]);
  const text = texts.get(id) ?? "";
  const [old, now] = [
    objectIn(parseJson((texts.get(oldId) ?? "").trim()).value),
    objectIn(parseJson(text.trim()).value),
  ];
  const before = JSON.stringify(now);
  for (const key of PACKAGE_KEYS) now[key] = old[key];
  const [oldScripts, scripts] = [objectIn(old.scripts), objectIn(now.scripts)];
  const named = new Set(words);
  for (const name of named) {
    if (!Object.hasOwn(oldScripts, name)) continue;
    now.scripts = scripts;
    for (const each of [name, `pre${name}`, `post${name}`]) scripts[each] = oldScripts[each];
    for (const word of String(oldScripts[name]).split(/[^\w:.-]+/)) named.add(word);
  }
  if (JSON.stringify(now) === before) return [];
  const input = `${JSON.stringify(now, null, text.match(/^[ \t]+/m)?.[0])}\n`;
  return [{
    path,
    mode,
    id: await gitOutput(checkout, ["hash-object", "-w", "--stdin"], { input }),
  }];
}

function objectIn(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

async function textsOf(
  { checkout, files }: BaseFiles,
  paths: string[],
): Promise<Map<string, string>> {
  const blobs = paths.flatMap((path) => {
    const file = files.get(path);
    return file && file.mode !== SUBMODULE_MODE ? [{ path, id: file.id }] : [];
  });
  const texts = await readBlobs(checkout, blobs.map(({ id }) => id));
  return new Map(blobs.map(({ path, id }) => [path, texts.get(id) ?? ""]));
}
