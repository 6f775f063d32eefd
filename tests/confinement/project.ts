/** A repository in which lmctl's sandbox is on, for root or for an ordinary user. */
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { findProgram } from "../../team/base/platform/programs.ts";
import { Repository } from "../support/repository.ts";

export const IS_LINUX = Deno.build.os === "linux";
/** Only root can be both. */
export const USERS = Deno.uid() === 0 ? ["root", "an ordinary user"] : ["an ordinary user"];
/** No account has this number, and none is made for it. */
const UNPRIVILEGED = "54321";

export async function confinedProject(files: Record<string, string> = {}) {
  const box = await Repository.with(teamWith(""), files);
  // Commands here use the system's programs, as a user's do.
  for (const name of "mkdir ln mv rm chmod perl tr".split(" ")) box.link(name);
  return box.confine();
}

export function teamWith(keys: string) {
  return `_MEMBER_ alias=Coder provider=mock ${keys}\n`;
}

/** Commits the files and a teamfile with these keys, and adds a task. Then lmctl runs as `user`. */
export async function prepare(
  box: Repository,
  keys: string,
  { user = USERS[0], task = "!write done.txt yes" } = {},
) {
  box.write("team.lmctl", teamWith(keys));
  await box.git(["add", "--all"]);
  await box.git(["commit", "-q", "--no-verify", "--allow-empty", "-m", "Prepare"]);
  if (user !== "root" && Deno.uid() === 0) await dropPrivileges(box);
  await box.add("a", task);
}

/** The install may lie in root's home, so the user gets a copy. */
async function dropPrivileges(box: Repository) {
  const launcher = Deno.env.get("LMCTL_BIN");
  assert.ok(launcher, "as root, these tests need an install: use `deno task test:confinement`");
  const [from, to] = [dirname(dirname(launcher)), join(box.root, "install")];
  const run = async (name: string, ...args: string[]) =>
    assert.equal((await box.spawn(findProgram(name)!, args).done).code, 0, name);
  await run("cp", "-R", from, to);
  box.writeScript(join(to, "lmctl"), Deno.readTextFileSync(launcher).replaceAll(from, to));
  const ids = [`--reuid=${UNPRIVILEGED}`, `--regid=${UNPRIVILEGED}`, "--clear-groups"];
  box.program("lmctl", [findProgram("setpriv")!, ...ids, join(to, "lmctl")]);
  box.env.DENO_DIR = join(box.root, "deno");
  box.copyEmptyStore();
  await run("chown", "-hR", `${UNPRIVILEGED}:${UNPRIVILEGED}`, box.root);
}

/** The command lines of the processes that have a word in theirs. */
export async function processesWith(word: string) {
  const { stdout } = await new Deno.Command("ps", { args: ["-Aww", "-o", "args="] }).output();
  return new TextDecoder().decode(stdout).split("\n").filter((line) => line.includes(word));
}
