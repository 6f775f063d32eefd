/** Runs checks and set-ups in the sandbox, and says what they may have missed there. */
import { removeFolderNow } from "../../base/platform/mod.ts";
import {
  holdPlaces,
  itemsToExpose,
  type Policy,
  requireSandbox,
  withPassingHome,
} from "../sandbox/mod.ts";
import { someOf } from "../../words.ts";
import { runShellCommand, type ShellOptions, type ShellResult } from "./shell_command.ts";

const WITHHELD = "lmctl: this set-up got no registry credentials and no copied files, since an " +
  "agent may have changed what it runs; expose= can let them in";

/** Runs a check, a hook or a set-up. If it fails confined, `toExpose` is what its output points to. */
export async function runConfined(
  command: string,
  options: ShellOptions & { policy: Policy },
): Promise<ShellResult & { toExpose?: string[] }> {
  const given = options.policy;
  const isConfined = await requireSandbox();
  using _held = holdPlaces(isConfined ? given.readOnly : []);
  const run = (policy: Policy): Promise<ShellResult> =>
    runShellCommand(command, { ...options, policy });
  const result = await (given.installs ? run(given) : inPassingHome(given, run));
  return isConfined ? withWhatItMissed(result, given) : result;
}

/** Adds to the result of a confined command that failed what its policy may have kept from it. */
export function withWhatItMissed(
  result: ShellResult,
  given: Policy,
): ShellResult & { toExpose?: string[] } {
  if (result.exitCode === 0) return result;
  const isWithheld = given.installs?.credentials === false;
  const hidden = given.hidden?.filter((path) => !path.endsWith("/config")) ?? [];
  const note = isWithheld ? WITHHELD : hidden.length > 0 &&
    `lmctl: it found ${someOf(hidden)} empty, since secrets are hidden; expose= can let them in`;
  const output = note ? `${result.output}\n${note}`.trim() : result.output;
  return { ...result, output, toExpose: itemsToExpose(result.output, given) };
}

/** Does some work with a home that is removed after it, so that no check leaves the next a file. */
export async function inPassingHome<T>(
  policy: Policy,
  work: (policy: Policy) => Promise<T>,
): Promise<T> {
  if (!await requireSandbox()) return await work(policy);
  const passing = withPassingHome(policy);
  try {
    return await work(passing);
  } finally {
    removeFolderNow(passing.home);
  }
}
