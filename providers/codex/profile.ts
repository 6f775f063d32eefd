/** lmctl's sandbox as a permission profile, which codex enforces on its commands and file tools. */
import { delimiter, dirname, join } from "node:path";
import type { Host, Turn, TurnSandbox } from "../contract.ts";
import type { Toml } from "./toml.ts";
import { ownLimits } from "./own_limits.ts";

export const PROFILE = "lmctl";

/** The settings for `-c`. `-s` must not be given too, as it drops every profile without a word. */
export async function profileSettings(
  { dir }: Pick<Turn, "dir">,
  sandbox: TurnSandbox,
  host: Host,
): Promise<Record<string, Toml>> {
  const { readable, writable, readOnly, hidden, network, env, envNames } = sandbox;
  const { denied, unwritable } = await ownLimits(host.env, dir);
  // The deeper path wins, so nothing is listed below what the user denies in the member's folder.
  const isDenied = isIn(denied.filter((path) => path.startsWith(`${dir}/`)));
  const all = (paths: readonly string[], access: string): [string, string][] =>
    paths.filter((path) => access === "deny" || !isDenied(path)).map((path) => [path, access]);
  const filesystem = Object.fromEntries([
    [":minimal", "read"],
    ...all([...readable, ...ownProgram(host.env)], "read"),
    ...all(writable, "write"),
    ...all([...readOnly, ...unwritable.filter(isIn(writable))], "read"),
    // What isn't listed is out of sight already. But only while the profile denies something does
    // codex keep a command in it that one of the user's rules allows.
    ...all([...hidden.filter(isIn(readable)), host.scratchFile("denied", "")], "deny"),
    ...all(denied, "deny"),
  ]);
  return {
    default_permissions: PROFILE,
    [`permissions.${PROFILE}`]: {
      filesystem,
      network: { enabled: true, allow_local_binding: true },
    },
    // With the proxy and no host allowed, each command has a loopback of its own and nothing more.
    "features.network_proxy": !network,
    shell_environment_policy: {
      inherit: "all",
      ignore_default_excludes: true,
      include_only: [...envNames, ...Object.keys(env)],
      set: env,
    },
  };
}

/**
 * codex trusts the first `bwrap` on its own PATH, and on a command's. That could be a script that
 * confines nothing, or one that the member has put there, so a real one goes first.
 */
export function pathWithRealBwrap({ writable }: TurnSandbox, host: Host): string {
  const { PATH = "" } = host.env;
  const found = onPath("bwrap", host.env);
  const real = [...found, "/usr/bin/bwrap"].find((path) => !isIn(writable)(path) && isBinary(path));
  if (!real && found.length > 0) {
    throw new Error(`it would confine commands with ${found[0]}, which is not bubblewrap`);
  }
  // With none, codex uses its own.
  if (!real) return PATH;
  const link = host.scratchFile(`${crypto.randomUUID()}/bwrap`, "");
  Deno.removeSync(link);
  Deno.symlinkSync(real, link);
  return `${dirname(link)}${delimiter}${PATH}`;
}

function isIn(folders: readonly string[]): (path: string) => boolean {
  return (path) => folders.some((folder) => `${path}/`.startsWith(`${folder}/`));
}

/** codex starts itself again inside the sandbox. npm keeps the binary in a package beside its own. */
function ownProgram(env: Host["env"]): string[] {
  const [program] = onPath("codex", env);
  if (!program) return [];
  return [/^.*?\/node_modules\/(\.pnpm|@openai)(?=\/)/.exec(program)?.[0] ?? program];
}

function onPath(name: string, { PATH = "" }: Host["env"]): string[] {
  return PATH.split(delimiter).filter((folder) => folder.startsWith("/")).flatMap((folder) => {
    try {
      return Deno.realPathSync(join(folder, name));
    } catch {
      return [];
    }
  });
}

function isBinary(path: string): boolean {
  try {
    using file = Deno.openSync(path);
    const start = new Uint8Array(4);
    file.readSync(start);
    return new TextDecoder().decode(start) === "\x7fELF";
  } catch {
    return false;
  }
}
