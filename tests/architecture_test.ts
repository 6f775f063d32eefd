import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";

const ROOT = join(import.meta.dirname!, "..");

/** The folders of team/, lowest first. The files at its top are below them all. */
const LAYERS = [
  "base/platform base/locks base/store base/settings base/policy base/supervisor base/git",
  "programs/launcher programs/plugins programs/sandbox programs/process programs/runtime",
  "programs/notify programs/conformance",
  "workspace",
  "gate/guards gate/runner gate",
  "members/teamfile members/access members/worktree",
  "turn/budget turn/messages turn/claim turn/ask turn/sandbox turn",
  "work",
  "talk/mail talk/member talk/inbox",
  "backlog/list backlog/run backlog/schedule backlog/queue backlog/forge backlog/flow backlog/task",
  "observe observe/maintenance",
  "api/operations api/library",
].flatMap((storey) => storey.split(" "));

const files = ["cli", "team", "grammar", "providers"]
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((f) => `${top}/${f}`))
  .filter((file) => /\.tsx?$/.test(file)).concat("mod.ts");

/** Every import of one of our own files: static, dynamic and type-only. */
const imports = files.flatMap((from) =>
  [...Deno.readTextFileSync(join(ROOT, from)).matchAll(/(?:from |import\(\s*)"(\.[^"]*\.tsx?)"/g)]
    .map(([, path]) => ({ from, to: join(dirname(from), path) }))
);

const topOf = (file: string) => file.split("/")[0];
const folderOf = (file: string) => file.match(/^team\/([^/]+(?:\/[^/]+)?)\//)?.[1];
const layerOf = (file: string) => LAYERS.indexOf(folderOf(file) ?? "");

function assertNoImport(isWrong: (from: string, to: string) => unknown) {
  const wrong = imports.filter(({ from, to }) => isWrong(from, to));
  assert.deepEqual(wrong.map(({ from, to }) => `${from} imports ${to}`), []);
}

Deno.test("imports go from cli and mod.ts to team, and from there to grammar and providers", () => {
  const rank: Record<string, number> = { cli: 2, "mod.ts": 2, team: 1, grammar: 0, providers: 0 };
  assertNoImport((from, to) => topOf(from) !== topOf(to) && rank[topOf(from)] <= rank[topOf(to)]);
});

Deno.test("every folder of team/ is a layer, and imports only lower ones", () => {
  assert.deepEqual([...new Set(files.flatMap((f) => folderOf(f) ?? []))].sort(), LAYERS.toSorted());
  assertNoImport((from, to) => topOf(from) === "team" && layerOf(to) > layerOf(from));
});

Deno.test("team/ has a dozen folders at most", () => {
  assert.ok(new Set(LAYERS.map(topOf)).size <= 12);
});

Deno.test("a folder of team/ is imported only through its mod.ts", () => {
  assertNoImport((from, to) =>
    folderOf(to) && folderOf(to) !== folderOf(from) && to !== `team/${folderOf(to)}/mod.ts`
  );
});

Deno.test("cli/ uses at most 25 modules of team/, and never the store or the locks", () => {
  const used = imports.filter(({ from, to }) => topOf(from) === "cli" && topOf(to) === "team");
  // A browser can't load a `mod.ts`, so the page takes small files that the commands get through one.
  const modules = new Set(used.filter(({ from }) => from.endsWith(".ts")).map(({ to }) => to));
  assert.ok(modules.size <= 25, [...modules].join("\n"));
  assertNoImport((from, to) => topOf(from) !== "team" && /^team\/base\/(store|locks)\//.test(to));
  const reaching = files.filter((file) =>
    topOf(file) !== "team" && /runtime\.store\b|\bstore\b[^=;]*\} = .*runtime/.test(
      Deno.readTextFileSync(join(ROOT, file)),
    )
  );
  assert.deepEqual(reaching, []);
});

Deno.test("no files of cli/ or team/ import each other in a circle", () => {
  const importsOf = Map.groupBy(imports, ({ from }) => from);
  const seen = new Set<string>();
  const circles: string[] = [];
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(" → "));
    if (seen.has(file) || !/^(cli|team)\//.test(file)) return;
    seen.add(file);
    for (const { to } of importsOf.get(file) ?? []) visit(to, [...path, file]);
  };
  for (const file of files) visit(file, []);
  assert.deepEqual(circles, []);
});
