/** lmctl's sandbox as a permission profile, which codex enforces on its commands and file tools. */
import { dirname } from "node:path";
import type { Host, Turn, TurnSandbox } from "../contract.ts";
import type { Toml } from "./toml.ts";
import { ownLimits } from "./own_limits.ts";
import { ownFiles } from "./programs.ts";
import { LONG_MESSAGES } from "./message.ts";

export const PROFILE = "lmctl";

/** The settings for `-c`. `-s` must not be given too, as it drops every profile without a word. */
export async function profileSettings(
  { dir }: Pick<Turn, "dir">,
  sandbox: TurnSandbox,
  host: Host,
): Promise<Record<string, Toml>> {
  const { readable, writable, readOnly, hidden, network, env, envNames } = sandbox;
  const { denied, unwritable } = await ownLimits(host.env, dir);
  const messages = dirname(host.scratchFile(`${LONG_MESSAGES}/none`, ""));
  // The deeper path wins, so nothing is listed below a denial, unless the member works below it.
  const isDenied = isIn(denied.filter((path) => ![dir, messages].some(isIn([path]))));
  const all = (paths: readonly string[], access: string): [string, string][] =>
    paths.filter((path) => access === "deny" || !isDenied(path)).map((path) => [path, access]);
  const filesystem = Object.fromEntries([
    [":minimal", "read"],
    ...all([...readable, ...ownFiles(host.env), messages], "read"),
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

function isIn(folders: readonly string[]): (path: string) => boolean {
  return (path) => folders.some((folder) => `${path}/`.startsWith(`${folder}/`));
}
