/**
 * What the user's own permission profile forbids. lmctl's profile takes its place, and to extend it
 * would bring along all that it grants.
 */
import { dirname, join, resolve } from "node:path";
import { fieldsOf } from "../adapter/json_file.ts";
import type { Host } from "../contract.ts";
import { codexHome } from "./store.ts";

type Table = Record<string, unknown>;

/** Absolute paths or globs: those that can't be read, and those that can't be changed. */
export async function ownLimits(
  env: Host["env"],
  dir: string,
): Promise<{ denied: string[]; unwritable: string[] }> {
  const files = ["/etc/codex", codexHome(env), ...projectFolders(dir)];
  const layers = await Promise.all([...new Set(files)].map((f) => read(join(f, "config.toml"))));
  const names = new Set(layers.map((layer) => layer.default_permissions));
  const entries: [string, unknown][] = [];
  // A set's iteration takes in what is added meanwhile, and so follows `extends`.
  for (const name of names) {
    for (const layer of layers) {
      const profile = fieldsOf(fieldsOf(layer.permissions)[String(name)]);
      names.add(profile.extends);
      entries.push(...pathsIn(fieldsOf(profile.filesystem), { dir, home: env.HOME ?? "" }));
    }
  }
  const having = (...wanted: unknown[]): string[] =>
    entries.filter(([, access]) => wanted.includes(access)).map(([path]) => path);
  // To say that the whole project can be read is a grant, and `access=` decides what is changed.
  const unwritable = having("read").filter((path) => path.startsWith(`${dir}/`));
  return { denied: having("deny", "none"), unwritable };
}

function pathsIn(table: Table, { dir, home }: { dir: string; home: string }): [string, unknown][] {
  return Object.entries(table).flatMap(([key, value]): [string, unknown][] => {
    const base = /^:(workspace|project)_roots$/.test(key) ? dir : key.replace(/^~(?=\/|$)/, home);
    // The other special names, such as `:root`, are wider than anything that lmctl lists.
    if (!base.startsWith("/")) return [];
    if (typeof value === "string") return [[resolve(base), value]];
    return Object.entries(fieldsOf(value)).map(([path, access]) => [resolve(base, path), access]);
  });
}

function projectFolders(dir: string): string[] {
  return dirname(dir) === dir ? [] : [...projectFolders(dirname(dir)), join(dir, ".codex")];
}

/** The parser is slow to load, and few users have a profile. */
async function read(path: string): Promise<Table> {
  const text = await Deno.readTextFile(path).catch(() => "");
  if (!text.includes("permissions")) return {};
  const { getStaticTOMLValue, parseTOML } = await import("npm:toml-eslint-parser@1.0.3");
  try {
    return getStaticTOMLValue(parseTOML(text));
  } catch (cause) {
    throw new Error(`Cannot read what ${path} denies: it isn't valid TOML`, { cause });
  }
}
