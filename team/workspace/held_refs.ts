/** The refs that keep what a workspace borrows from `git gc` in the user's repository. */
import { dirname, join } from "node:path";
import { ifExists } from "../error.ts";
import { git, gitOutput, type Repository, settingOf } from "../base/git/mod.ts";
import { isGone, removePath } from "../base/platform/mod.ts";

interface Holder {
  id: string;
  repository: Repository;
}

/**
 * Holds a commit or a tree until the workspace is removed. Snapshots need that too: the agent's git
 * stores no file that it finds among the user's objects.
 */
export async function hold({ id, repository }: Holder, object: string): Promise<void> {
  const ref = `${prefixOf(id)}${object}`;
  const isPlain = /^[0-9a-f]{40,64}$/.test(object) && hasPlainRefs(repository);
  if (isPlain && writeRef(join(repository.commonDir, ref), object)) return;
  await gitOutput(repository.checkout, ["update-ref", ref, object]);
}

/** Holds an object that may be gone, and says whether it is there. A ref to nothing breaks git. */
export async function holdIfThere(holder: Holder, object: string): Promise<boolean> {
  const { ok } = await git(holder.repository.checkout, ["cat-file", "-e", object]);
  if (ok) await hold(holder, object);
  return ok;
}

async function heldObjects({ id, repository }: Holder): Promise<string[]> {
  const list = ["for-each-ref", "--format=%(objectname)", prefixOf(id)];
  return (await gitOutput(repository.checkout, list)).split("\n").filter(Boolean);
}

export async function releaseAll(holder: Holder): Promise<void> {
  const { id, repository, repository: { checkout, commonDir } } = holder;
  if (hasPlainRefs(repository)) {
    removePath(join(commonDir, prefixOf(id)));
    const packed = join(commonDir, "packed-refs");
    const mayBePacked = !isGone(`${packed}.lock`) ||
      ifExists(() => Deno.readTextFileSync(packed))?.includes(prefixOf(id));
    if (!mayBePacked) return;
  }
  const input = (await heldObjects(holder)).map((object) => `delete ${prefixOf(id)}${object}\n`);
  // Other workspaces are removed at the same time, and each rewrites the same file.
  const patient = ["-c", "core.packedRefsTimeout=10000", "-c", "reftable.lockTimeout=10000"];
  await gitOutput(checkout, [...patient, "update-ref", "--stdin"], { input: input.join("") });
}

function prefixOf(id: string): string {
  return `refs/lmctl/workspaces/${id}/`;
}

/** Whether a ref is a file that needs no special mode, so that writing it takes no process. */
function hasPlainRefs(repository: Repository): boolean {
  return (settingOf(repository, "extensions.refstorage") ?? "files") === "files" &&
    settingOf(repository, "core.sharedrepository") === undefined;
}

function writeRef(file: string, object: string): boolean {
  if (!isGone(file)) return true;
  // git passes over a name with this ending.
  const draft = `${file}.${crypto.randomUUID()}.lock`;
  try {
    Deno.mkdirSync(dirname(file), { recursive: true });
    Deno.writeTextFileSync(draft, `${object}\n`);
    Deno.renameSync(draft, file);
    return true;
  } catch {
    // `git pack-refs` may have removed the folder just then. If it is something else, git says what.
    removePath(draft);
    return false;
  }
}
