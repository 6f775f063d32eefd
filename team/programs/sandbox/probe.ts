/** Proves that the sandbox confines on this machine, before anything relies on it. */
import { join } from "node:path";
import { LmctlError, onDisk } from "../../error.ts";
import { childEnv, findProgram, homeFolder, removePath } from "../../base/platform/mod.ts";
import { settingsInUse } from "../../base/settings/mod.ts";
import { shellProgram } from "../launcher/mod.ts";
import { confiningScript } from "./confine.ts";
import { fixFor, installLine } from "./fix.ts";
import { look, placeOf } from "./paths.ts";
import { SANDBOX_EXEC } from "./seatbelt.ts";

export type SandboxState = { state: "working" | "off" } | { state: "broken"; error: LmctlError };

const PROBE = 'echo >ran; echo >"$1/written"; read -r word <"$1/hidden" && echo >read; exit 0';
const PROBE_LIMIT_MS = 60_000;
const TURN_OFF = "or, to run agents' code unconfined, set `sandbox = false` in config.toml";

let proof: Promise<LmctlError | undefined> | undefined;

/** A sandbox that works is proved once a process. A broken one is tried again, as it may be mended. */
export async function sandboxState(): Promise<SandboxState> {
  if (!(await settingsInUse()).sandbox) return { state: "off" };
  const error = await (proof ??= probe()).catch((thrown) => {
    proof = undefined;
    throw thrown;
  });
  if (!error) return { state: "working" };
  proof = undefined;
  return { state: "broken", error };
}

/** Whether commands are confined. Throws if they should be and can't. */
export async function requireSandbox(): Promise<boolean> {
  const found = await sandboxState();
  if (found.state === "broken") throw found.error;
  return found.state === "working";
}

async function probe(): Promise<LmctlError | undefined> {
  const isMacos = Deno.build.os === "darwin";
  const program = isMacos ? SANDBOX_EXEC : findProgram("bwrap");
  if (!program) return noSandbox("bubblewrap isn't installed", installLine("bubblewrap"));
  const failure = await tryToLeave();
  if (!failure) return undefined;
  const fix = isMacos
    ? "start lmctl outside any other sandbox, since macOS can't nest them"
    : fixFor(program, failure);
  return noSandbox(`${program} ${failure}`, fix);
}

/** What went wrong. Only the files count, since a program that confines nothing can say anything. */
async function tryToLeave(): Promise<string | undefined> {
  const outside = placeOf(homeFolder("sandbox", `probe-${crypto.randomUUID()}`));
  try {
    const dir = join(outside, "folder");
    onDisk(`write in ${outside}`, () => Deno.writeTextFileSync(join(outside, "hidden"), "word\n"));
    const { script, env } = confiningScript(
      { dir, home: dir, writable: [], readable: [], readOnly: [], network: false, expose: [] },
      childEnv(),
    );
    const [program, ...args] = shellProgram();
    const { code, stderr } = await new Deno.Command(program, {
      args: [...args, "-c", script, "sh", "/bin/sh", "-c", PROBE, "sh", outside],
      cwd: dir,
      clearEnv: true,
      env,
      stdin: "null",
      stdout: "null",
      signal: AbortSignal.timeout(PROBE_LIMIT_MS),
    }).output();
    if (look(join(outside, "written"))) return "let a command write outside its folder";
    if (look(join(dir, "read"))) return "let a command read a hidden file";
    if (code === 0 && look(join(dir, "ran"))) return undefined;
    const said = new TextDecoder().decode(stderr).trim().split("\n")[0];
    return `ran no command: ${said || `it exited with ${code}`}`;
  } finally {
    removePath(outside);
  }
}

function noSandbox(found: string, fix: string): LmctlError {
  return new LmctlError("no_sandbox", `Cannot confine commands: ${found}`, {
    hint: `${fix}; or check tasks and merges elsewhere, with --runner; ${TURN_OFF}`,
  });
}
