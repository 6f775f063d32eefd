import { resolve } from "node:path";
import type { Diagnostic } from "../../../grammar/teamfile.ts";
import { LmctlError } from "../../error.ts";
import { expandHome } from "../../base/platform/mod.ts";
import { meantTeamfile } from "./address.ts";
import { fixTeamfile, type Linted, lintTeamfile, unreadable } from "./lint.ts";

/** Lints the file that a user named. One that can't be opened gives a diagnostic, like any error. */
export async function lintNamed(
  cwd: string,
  name: string,
  { fix = false } = {},
): Promise<Linted & { fixed?: Diagnostic[] }> {
  const path = resolve(cwd, expandHome(name));
  let linted: Linted;
  try {
    linted = await lintTeamfile(path);
  } catch (thrown) {
    if (!(thrown instanceof LmctlError)) throw thrown;
    const { text, diagnostics: [problem] } = unreadable(path, "unreadable", thrown.message);
    return { path, text, diagnostics: [{ ...problem, help: meantTeamfile(cwd, name) }] };
  }
  return fix ? await fixTeamfile(linted) : linted;
}
