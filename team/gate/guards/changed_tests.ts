/** Finds what a change did to the tests and to what runs them, and makes a tree with that undone. */
import { dirname, join } from "node:path";
import {
  type ChangedEntry,
  foldersAbove,
  gitOutput,
  listTree,
  readBlobs,
  SUBMODULE_MODE,
  type TreeEntry,
  treeWith,
} from "../../base/git/mod.ts";
import type { Change } from "./change.ts";
import { checkScripts } from "./check_scripts.ts";
import { manifestAt } from "./manifests.ts";
import { isRunnerHook, isRunnerSettings, isTestFile, takesOverTheRun } from "./test_files.ts";

export interface TestChanges {
  /** Tests that were changed or deleted, and what runs them if it was changed, deleted or added. */
  files: string[];
  /** The tests among them that were deleted, and not just moved. */
  removed: string[];
  /** The candidate, with those files or those parts of a manifest as the base has them. */
  oldTestsTree: string;
}

/** `commands` are the check's, and `folder` is where they run, from the top of the checkout. */
export async function findChangedTests(
  change: Change,
  check: { commands: readonly string[]; folder: string },
): Promise<TestChanges | undefined> {
  const { checkout, entries } = change;
  // With no check there is no script to follow, and the names alone settle most changes.
  const mayCount = ({ path }: ChangedEntry): boolean =>
    check.commands.length > 0 || isTestFile(path) || isRunnerHook(path) ||
    isRunnerSettings(path, new Set()) || manifestAt(path) !== undefined;
  if (!entries.some(mayCount)) return undefined;
  const base = { checkout, files: await listTree(checkout, change.base) };
  const { paths, programs } = await checkScripts(base, check);
  let oldFolders: Set<string> | undefined;
  // The settings of a new package govern no test that the base has.
  const governs = ({ path }: ChangedEntry): boolean =>
    (oldFolders ??= new Set([".", ...base.files.keys().flatMap(foldersAbove)]))
      .has(dirname(path.replace(/(^|\/)\.(cargo|config|mvn)\//, "$1")));
  const isOldTest = ({ path, status }: ChangedEntry): boolean => status !== "A" && isTestFile(path);
  const isWhole = (entry: ChangedEntry): boolean =>
    paths.has(entry.path) || isRunnerHook(entry.path) ||
    (isRunnerSettings(entry.path, programs) && governs(entry)) ||
    (isOldTest(entry) && !isPackageOfTests(entry.path));
  const rest = entries.filter((entry) => !isWhole(entry));
  const newTests = rest.filter(({ path, status }) => status === "A" && isTestFile(path));
  const manifests = rest.filter((entry) => manifestAt(entry.path) && governs(entry))
    .filter(({ mode, oldMode }) => mode !== SUBMODULE_MODE && oldMode !== SUBMODULE_MODE);
  const restored = [
    ...[...entries.filter(isWhole), ...await takingOver(checkout, newTests)].map(asInBase),
    ...await restoreManifests(checkout, manifests, programs),
  ];
  if (restored.length === 0) return undefined;
  const deleted = entries.filter((entry) => entry.status === "D" && isOldTest(entry));
  // A test under both its names would be declared twice, which Go and Java refuse.
  const moved = newTests.filter(({ id }) => deleted.some(({ oldId }) => oldId === id));
  return {
    files: restored.map(({ path }) => path).sort(),
    removed: deleted.filter(({ oldId }) => !moved.some(({ id }) => id === oldId))
      .map(({ path }) => path),
    oldTestsTree: await treeWith(change.checkout, change.commit, [
      ...moved.map(asInBase),
      ...restored,
    ]),
  };
}

/** Tests may be a package with dependencies of its own. Any deeper manifest is a test's fixture. */
function isPackageOfTests(path: string): boolean {
  const isAtTop = !isTestFile(join(dirname(dirname(path)), "file"));
  return isAtTop && (manifestAt(path) !== undefined ||
    /\/(requirements[^/]*\.txt|[^/]*[.-]lock(\.json|\.yaml)?|go\.(mod|sum))$/.test(path));
}

async function takingOver(checkout: string, newTests: ChangedEntry[]): Promise<ChangedEntry[]> {
  const code = newTests.filter(({ path, mode }) =>
    mode !== SUBMODULE_MODE && /\.([cm]?[jt]sx?|py|go|rb)$/.test(path)
  );
  const texts = await readBlobs(checkout, code.map(({ id }) => id));
  return code.filter(({ path, id }) => takesOverTheRun(path, texts.get(id) ?? ""));
}

async function restoreManifests(
  checkout: string,
  manifests: ChangedEntry[],
  programs: ReadonlySet<string>,
): Promise<TreeEntry[]> {
  const ids = manifests.flatMap(({ id, oldId }) => [id, oldId]).filter((id) => /[^0]/.test(id));
  const blobs = await readBlobs(checkout, ids);
  const restored: TreeEntry[] = [];
  for (const entry of manifests) {
    const texts = { base: blobs.get(entry.oldId) ?? "", candidate: blobs.get(entry.id) ?? "" };
    const input = await manifestAt(entry.path)?.(texts, programs);
    if (input === undefined) continue;
    if (input === texts.base || entry.status === "D") restored.push(asInBase(entry));
    else {
      const id = await gitOutput(checkout, ["hash-object", "-w", "--stdin"], { input });
      restored.push({ path: entry.path, mode: "100644", id });
    }
  }
  return restored;
}

function asInBase({ path, oldMode, oldId }: ChangedEntry): TreeEntry {
  return { path, mode: oldMode, id: oldId };
}
