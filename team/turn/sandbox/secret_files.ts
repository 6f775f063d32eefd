/** A workspace has only what `copy=` brings. A member in the user's own folder gets no more. */
import { basename, join, relative } from "node:path";
import { parseExposeItem } from "../../../grammar/expose.ts";
import { git, gitFields } from "../../base/git/mod.ts";
import { isWithin, realPath, replaceFile, textIfExists } from "../../base/platform/mod.ts";
import type { Grant } from "../../base/policy/mod.ts";
import { holdsSecret } from "../../gate/guards/mod.ts";
import { nameFor } from "../../programs/sandbox/mod.ts";
import { filesToCopy } from "../../workspace/mod.ts";
import { repositoryAround, trimmedText } from "./git_paths.ts";

const ENV_FILE = /^(\.env(rc|\..+)?|.+\.env|\.dev\.vars|\.npmrc|\.netrc|\.pypirc)$/;
const EXAMPLE = /example|sample|template|dist|defaults/i;
const NOT_THE_USERS = /^(node_modules|site-packages|vendor|target|\.?venv|__pycache__|\.git)$/;
/** This runs before each turn, and a folder that git doesn't track may hold millions of files. */
const MOST_ENTRIES = 2000;
/** A password, or a token in the place of the user's name. A name alone is no secret. */
const LOGIN = /extraheader|https?:\/\/([^/\s:@]*:[^/\s@]+|[^/\s@]{20,})@/i;

/**
 * The files in a folder of the user's that hold secrets, and that the grant doesn't name. Their names
 * are remembered in the folder `lists`.
 */
export async function findSecretFiles(
  { dir, copy, expose = [] }: Grant,
  lists: string,
): Promise<string[]> {
  const repository = repositoryAround(dir);
  const top = repository?.top ?? dir;
  // git lists a folder with nothing tracked in it by its name alone, so dependencies cost no time.
  const untracked = repository
    ? await gitFields(top, ["ls-files", "-z", "--others", "--directory"]).catch(() => ["./"])
    : ["./"];
  const named = untracked.flatMap((path) => path.endsWith("/") ? filesNear(top, path) : [path])
    .filter((path) => isEnvFile(basename(path)));
  const found = await withEarlierFinds(named, { top, list: join(lists, `${nameFor(top)}.json`) });
  const copied = repository && found.length > 0
    ? await filesToCopy(top, { copy, folder: relative(top, dir) })
    : copy ?? [];
  const configs = repository ? [join(repository.commonDir, "config")] : [];
  const exposed = expose.map(parseExposeItem)
    .flatMap((item) => item.kind === "path" ? [realPath(item.path)] : []);
  return [
    ...found.filter((path) => !copied.includes(path)).map((path) => realPath(join(top, path))),
    ...configs.filter((path) => LOGIN.test(trimmedText(path))),
  ].filter((path) => !exposed.some((folder) => isWithin(path, folder)));
}

/**
 * Those that hold a secret, of these files and of the ones that were found before. Otherwise a member
 * could uncover one for its next turn, by having git track its name or by crowding its folder.
 */
async function withEarlierFinds(
  named: string[],
  { top, list }: { top: string; list: string },
): Promise<string[]> {
  const earlier: string[] = JSON.parse(textIfExists(list) ?? "[]");
  const found = [...new Set([...earlier, ...named])].filter((path) => holdsSecret(join(top, path)));
  for (const path of found.filter((path) => !named.includes(path))) {
    if (await isCommitted(top, path)) found.splice(found.indexOf(path), 1);
  }
  if (found.some((path) => !earlier.includes(path))) {
    replaceFile(list, JSON.stringify(found), 0o600);
  }
  return found;
}

/** Whether git has the file's very content, which a member can read there, and can't have put there. */
async function isCommitted(top: string, path: string): Promise<boolean> {
  const hashed = await git(top, ["hash-object", "--no-filters", "--", path]);
  const stored = await git(top, ["rev-parse", "--verify", "--quiet", `HEAD:${path}`]);
  return hashed.ok && stored.ok && hashed.stdout === stored.stdout;
}

function isEnvFile(name: string): boolean {
  return ENV_FILE.test(name) && !EXAMPLE.test(name);
}

/** The files in a folder and below it, as paths from `top`. In a large one, those nearest to its top. */
function filesNear(top: string, start: string): string[] {
  const [folders, files]: string[][] = [[start], []];
  for (const folder of folders) {
    if (NOT_THE_USERS.test(basename(folder))) continue;
    try {
      for (const { name, isDirectory } of Deno.readDirSync(join(top, folder))) {
        (isDirectory ? folders : files).push(join(folder, name));
        if (folders.length + files.length >= MOST_ENTRIES) return files;
      }
    } catch {
      // The member can't list it either.
    }
  }
  return files;
}
