/**
 * git also runs outside the sandbox in a member's folder, as when a provider's CLI asks for its
 * status. It must not start a program that a repository of the member's making names.
 */
import { dirname, join } from "node:path";
import { onDisk } from "../../error.ts";
import { shellWord } from "../../words.ts";
import { childEnv, findProgram, homeFolder, removePath } from "../../base/platform/mod.ts";
import { nameFor } from "./kept_folders.ts";
import { attempt, entriesOf, follow, look, placeOf } from "./paths.ts";

const SETTINGS = {
  "core.fsmonitor": "false",
  "safe.bareRepository": "explicit",
  // These would run git in a nested repository, under that one's config.
  "diff.submodule": "short",
  "status.submoduleSummary": "false",
};

/** A link to the folder that the others are in, which tells whether that is still there. */
const SOURCE = ".source";

/** The variables for whatever may run git there, with any more settings. */
export function safeGitVariables(more: Record<string, string> = {}): Record<string, string> {
  const settings = Object.entries({ ...SETTINGS, ...more });
  const first = Number(Deno.env.get("GIT_CONFIG_COUNT")) || 0;
  const helpers = guardedHelpers();
  return Object.fromEntries([
    ["GIT_CONFIG_COUNT", String(first + settings.length)],
    ...settings.flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${first + at}`, key],
      [`GIT_CONFIG_VALUE_${first + at}`, value],
    ]),
    ...helpers ? [["GIT_EXEC_PATH", helpers]] : [],
  ]);
}

/**
 * To learn whether a submodule has changes, git runs itself there, and so that repository's filters.
 * `diff.ignoreSubmodules` doesn't stop it: `git add` ignores that, and `.gitmodules` outranks it. But
 * git looks for itself among its helpers first, so it gets links to those, and a `git` that declines.
 */
function guardedHelpers(): string | undefined {
  const program = findProgram("git");
  if (!program) return undefined;
  const version = look(placeOf(program))?.mtime?.getTime();
  const folder = join(homeFolder("sandbox", "git"), `${nameFor(program)}-${version}`);
  if (follow(join(folder, SOURCE))) return folder;
  const source = ownHelpers();
  if (!source) return undefined;
  onDisk(`write ${folder}`, () => linkHelpers(folder, source, program));
  return folder;
}

/** The folder appears whole, unless another lmctl has made it meanwhile. */
function linkHelpers(folder: string, source: string, program: string): void {
  const draft = Deno.makeTempDirSync({ dir: dirname(folder) });
  using _draft = { [Symbol.dispose]: () => removePath(draft) };
  for (const { name } of entriesOf(source)) {
    if (name !== "git") Deno.symlinkSync(join(source, name), join(draft, name));
  }
  Deno.symlinkSync(source, join(draft, SOURCE));
  const script = [
    "#!/bin/sh",
    '[ "$GIT_DIR $1 $2" != ".git status --porcelain=2" ] || exit 0',
    `exec ${shellWord(follow(join(source, "git")) ? join(source, "git") : program)} "$@"\n`,
  ];
  Deno.writeTextFileSync(join(draft, "git"), script.join("\n"), { mode: 0o700 });
  if (look(folder) && !follow(join(folder, SOURCE))) removePath(folder);
  try {
    Deno.renameSync(draft, folder);
  } catch (thrown) {
    if (!look(folder)) throw thrown;
  }
}

/** It is undefined if this git doesn't run. */
function ownHelpers(): string | undefined {
  const { GIT_EXEC_PATH: _ofAnotherLmctl, ...env } = childEnv();
  const options = { args: ["--exec-path"], clearEnv: true, env };
  const said = attempt(() => new Deno.Command("git", options).outputSync().stdout);
  return new TextDecoder().decode(said).trim() || undefined;
}
