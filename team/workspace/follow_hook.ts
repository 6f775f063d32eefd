/**
 * A commit that a person makes in a member's worktree would be only in that folder until lmctl next
 * looks. So a hook there has lmctl look at once.
 */
import { findProgram, homePath, STARTER_VARIABLE } from "../base/platform/mod.ts";
import { TURN_VARIABLE } from "../variables.ts";
import { shellWord } from "../words.ts";
import { readOwnFile, writeOwnFile } from "./own_repository.ts";
import type { Workspace } from "./workspace.ts";

/** Each runs once a command has moved the branch. A hook of the user's with the name is kept. */
const HOOKS = ["reference-transaction", "post-commit"];

const COMMAND = "internal-follow";

export function addFollowHook(workspace: Workspace): void {
  const name = HOOKS.map((hook) => `hooks/${hook}`).find((hook) =>
    readOwnFile(workspace, hook)?.includes(COMMAND) ?? true
  );
  if (!name) return;
  const lmctl = shellWord(findProgram("lmctl") ?? "lmctl");
  const script = `#!/bin/sh
# lmctl wrote this. It copies a commit that you make here into your own repository.
[ $# = 0 ] || case $1$(cat) in committed*" refs/heads/"*) ;; *) exit 0 ;; esac
# An agent's commits are copied when its turn ends.
[ -z "$${TURN_VARIABLE}$${STARTER_VARIABLE}" ] || exit 0
LMCTL_HOME=${shellWord(homePath())} ${lmctl} ${COMMAND} ${shellWord(workspace.path)} </dev/null
exit 0
`;
  writeOwnFile(workspace, name, (draft) => Deno.writeTextFileSync(draft, script, { mode: 0o755 }));
}
