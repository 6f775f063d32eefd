import { Sandbox } from "../support/sandbox.ts";

export const ANN = "_MEMBER_ alias=Ann provider=mock worktree=yes\n";

/** A sandbox whose project is a repository with one commit. */
export async function repository() {
  const box = new Sandbox();
  box.write("app.txt", "original\n");
  box.write("src/keep.txt", "keep\n");
  box.write(".gitignore", "*.lmctl\ndurable-memory\n.env\nnode_modules/\n");
  await box.git(["init", "-q"]);
  await commitAll(box, "first");
  return box;
}

export async function commitAll(box: Sandbox, message: string, cwd?: string) {
  await box.git(["add", "-A"], { cwd });
  await box.git(["commit", "-qm", message], { cwd });
}

export function folderOf(box: Sandbox, alias: string) {
  return box.read("team.lmctl").match(new RegExp(`alias="?${alias}.*sessiondir=(\\S+)`))![1];
}

/** Runs the command that an error's hint ends with. */
export async function followHint(box: Sandbox, error: string) {
  const command = [...error.matchAll(/`([^`]+)`/g)].at(-1)![1];
  return await box.spawn(`${box.bin}/sh`, ["-c", command]).done;
}
