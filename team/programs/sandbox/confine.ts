/** From a policy and a command to the script that runs it confined. */
import { LmctlError, onDisk } from "../../error.ts";
import { findProgram } from "../../base/platform/mod.ts";
import { bubblewrapScript } from "./bubblewrap.ts";
import { type Environment, environmentOf } from "./environment.ts";
import { installLine } from "./fix.ts";
import { furnishHome } from "./furnish_home.ts";
import { isIn, placeOf, userHome } from "./paths.ts";
import { exposedPorts, type Policy } from "./policy.ts";
import { seatbeltScript } from "./seatbelt.ts";
import { viewOf } from "./view.ts";

const IS_MACOS = Deno.build.os === "darwin";
const FIRST_FREE_PORT = 1024;

/**
 * A script of sh that runs its arguments confined, and its whole environment, which is taken `from`
 * some variables. Ask `sandboxState` first: this doesn't prove that the sandbox works.
 */
export function confiningScript(
  policy: Policy,
  from: Record<string, string>,
): { script: string; env: Record<string, string> } {
  const refusal = refusalOf(policy);
  if (refusal) throw refusal;
  const { lines, passed, set } = prepare(policy);
  const script = lines.join("\n");
  const inherited = passed.filter((name) => name in from).map((name) => [name, from[name]]);
  return { script, env: { ...Object.fromEntries(inherited), ...set } };
}

/** Why no command can be confined by this policy on this machine, if that is so. */
export function refusalOf(policy: Policy): LmctlError | undefined {
  const home = userHome();
  const wide = home && policy.writable.find((folder) => isIn(placeOf(home), placeOf(folder)));
  if (wide) {
    return new LmctlError("no_sandbox", `Cannot confine a command to ${wide}: your home is in it`, {
      hint: "work in a folder of the project's own",
    });
  }
  const ports = IS_MACOS ? [] : exposedPorts(policy);
  const low = ports.find((port) => port < FIRST_FREE_PORT);
  if (low !== undefined) {
    return new LmctlError("no_sandbox", `Cannot expose port ${low}: only root may listen on it`, {
      hint: `move the service to a port from ${FIRST_FREE_PORT} up, or use expose=network`,
    });
  }
  if (ports.length === 0 || findProgram("socat")) return undefined;
  return new LmctlError("no_sandbox", `Cannot expose port ${ports[0]}: socat isn't installed`, {
    hint: installLine("socat"),
  });
}

function prepare(given: Policy): Environment & { lines: string[] } {
  for (const folder of [given.home, ...given.installs ? [given.installs.caches] : []]) {
    onDisk(`create ${folder}`, () => Deno.mkdirSync(folder, { recursive: true, mode: 0o700 }));
  }
  const policy = { ...given, home: placeOf(given.home) };
  const view = viewOf(policy);
  const { passed, set } = environmentOf(policy, view);
  const { lines, texts } = furnishHome(policy);
  const script = IS_MACOS ? seatbeltScript : bubblewrapScript;
  return {
    passed,
    set: { ...set, ...texts },
    lines: script(policy, view, [...lines, 'exec "$@"']),
  };
}
