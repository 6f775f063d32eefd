/**
 * The installed plugins. Each has a folder under `$LMCTL_HOME/plugins/` with its pin, the command
 * that was approved, and its code in a folder named for the SHA-256.
 */
import { ifExists, LmctlError, onDisk } from "../../error.ts";
import { parseJson } from "../../json.ts";
import { homePath } from "../platform/mod.ts";

/** What the user agreed to. */
export interface Pin {
  name: string;
  source: string;
  commit?: string;
  sha256: string;
  entry: string;
  command?: string;
}

/** A name is in lower case, as `provider=` is read, and safe as a file name. */
export const PLUGIN_NAME = /^[a-z][a-z0-9_-]{0,63}$/;
export const NAME_RULE = "lower-case letters, digits, - and _, beginning with a letter";

/** The names of the installed plugins. None of their code is read. */
export function pluginNames(): string[] {
  try {
    return [...Deno.readDirSync(homePath("plugins"))].map(({ name }) => name)
      .filter((name) => PLUGIN_NAME.test(name) && ifExists(() => Deno.statSync(pinPath(name))))
      .sort();
  } catch {
    // There are none, or a sandbox hides LMCTL_HOME. The built-in providers work either way.
    return [];
  }
}

export function readPin(name: string): Pin {
  const path = pinPath(name);
  const pin = parseJson(onDisk(`read ${path}`, () => Deno.readTextFileSync(path)));
  const [source, sha256, entry] = ["source", "sha256", "entry"].map((key) => pin.string(key));
  if (!source || !sha256 || !entry) {
    throw new LmctlError("invalid", `Plugin "${name}" has a damaged pin: ${path}`, {
      hint: "add it again with `lmctl plugin add`",
    });
  }
  const [commit, command] = [pin.string("commit"), pin.string("command")];
  return { name, source, commit, sha256, entry, command };
}

export function pinPath(name: string): string {
  return homePath("plugins", name, "pin.json");
}

/** The data file from which the launcher learns what it may start for a plugin. */
export function approvalPath(name: string): string {
  return homePath("plugins", name, "approved");
}

/** Each version has its own path, so a running lmctl never takes an old one from Deno's cache. */
export function codeFolder({ name, sha256 }: Pin): string {
  return homePath("plugins", name, sha256);
}
