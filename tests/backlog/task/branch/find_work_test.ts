import assert from "node:assert/strict";
import { findWork } from "../../../../team/backlog/task/branch/find_work.ts";
import { planRebuild } from "../../../../team/backlog/task/branch/plan_rebuild.ts";
import { Repository } from "../../../support/repository.ts";

/** The files that a commit writes or deletes. Each character of a text is a line. */
type Files = Record<string, string | null>;

/** How each of the branch's commits is found in the base, when both begin at the same files. */
async function found(box: Repository, branch: Files[], base: Files[], message = "Commit") {
  let mark = 0;
  const commit = (ref: string, files: Files, text: string, from = "") =>
    `commit refs/heads/${ref}\nmark :${++mark}\ncommitter a <a@example.com> ${mark} +0000\n` +
    `data <<END\n${text}\nEND\n${from}` + Object.entries(files).map(([name, lines]) =>
      lines === null
        ? `D ${name}\n`
        : `M 644 inline ${name}\ndata <<END\n${[...lines].join("\n")}\nEND\n`
    ).join("");
  const stdin = [
    "reset refs/heads/base\n",
    commit("base", { f: "abcdefghij" }, "Start"),
    ...branch.map((files, n) =>
      commit("work", files, `Work\n\nTask-Id: key${n}-1`, n ? "" : "from :1\n")
    ),
    ...base.map((files) => commit("base", files, message)),
  ].join("");
  await box.git(["fast-import", "--quiet", "--force"], { stdin });
  const [within, ...commits] =
    (await box.git(["rev-parse", "base", ...branch.map((_, n) => `work~${branch.length - 1 - n}`)]))
      .split("\n");
  const result = await findWork(box.dir, commits.map((commit) => ({ commit })), { within });
  return commits.map((commit) => result.get(commit)?.by ?? "no").join(", ");
}

Deno.test("changes are found in a base that ever had them, and nowhere else", async () => {
  await using box = await Repository.with("");
  const cases: [string, Files[], Files[], string][] = [
    ["deleted since", [{ x: "1" }, { y: "2" }], [{ x: "1" }, { x: null }], "changes, no"],
    [
      "one squash",
      [{ f: "1bcdefghij" }, { f: "2bcdefghij" }],
      [{ f: "2bcdefghij" }],
      "changes, changes",
    ],
    [
      "only the first",
      [{ f: "1bcdefghij" }, { f: "1bcdefghi2" }],
      [{ f: "1bcdefghij" }],
      "changes, no",
    ],
    [
      "only the second",
      [{ f: "1bcdefghij" }, { f: "1bcdefghi2" }],
      [{ f: "abcdefghi2" }],
      "no, changes",
    ],
    [
      "squashed onto another change, and then edited",
      [{ f: "a1bcdefghij" }, { f: "a12bcdefghij" }],
      [{ f: "abcdefghi9" }, { f: "a12bcdefghi9" }, { f: "a3bcdefghi9" }],
      "changes, changes",
    ],
    ["a file that a later one deletes", [{ x: "1", y: "2" }, { x: null, z: "3" }], [{
      y: "2",
      z: "3",
    }], "changes, changes"],
    [
      "a file that a later one moves",
      [{ x: "1" }, { x: null, y: "1" }],
      [{ y: "1" }],
      "changes, changes",
    ],
    [
      "a commit and its revert",
      [{ x: "1" }, { x: null }, { y: "2" }],
      [{ y: "2" }],
      "no, no, changes",
    ],
    [
      "one line thrice, squashed onto another change",
      [{ f: "1bcdefghij" }, { f: "2bcdefghij" }, { f: "3bcdefghij" }],
      [{ f: "abcdefghi9" }, { f: "3bcdefghi9" }],
      "changes, changes, changes",
    ],
    ["a deletion", [{ f: null }], [{ f: null }, { f: "new" }], "changes"],
    ["a part", [{ x: "1", y: "2" }], [{ x: "1" }], "some changes"],
    ["the same line elsewhere", [{ f: "a1bcdefghij" }], [{ f: "abcdefghi1j" }], "no"],
    ["another change to the line", [{ f: "1bcdefghij" }], [{ f: "2bcdefghij" }], "no"],
    [
      "a move of lines",
      [{ f: "bacdefghij", x: "1" }],
      [{ f: "abcdefghi9", x: "1" }],
      "some changes",
    ],
  ];
  for (const [name, branch, base, expected] of cases) {
    assert.equal(await found(box, branch, base), expected, name);
  }
  const squashed =
    "Squashed commit of the following:\n\n    Task-Id: key1-1\n\n    Task-Id: key0-12";
  assert.equal(await found(box, [{ x: "1" }, { y: "2" }], [{ z: "3" }], squashed), "no, trailer");
});

Deno.test("a commit leaves with the work that it needs, unless that is in the base", () => {
  const commit = (id: string, after: string[] = [], isBelow = false) => (
    {
      id,
      isBelow,
      tasks: [...id].map((name) => ({ id: name.charCodeAt(0), name, after, isTaken: isBelow })),
    }
  );
  const commits = [
    ...[commit("e", ["c"]), commit("a", [], true), commit("b"), commit("c", ["B"])],
    ...[commit("d", ["a"]), commit("fg"), commit("")],
  ];
  const dropped = { state: "dropped", reason: null } as const;
  const left = planRebuild(
    commits,
    new Map([..."bf"].map((name) => [name.charCodeAt(0), dropped])),
  );
  assert.deepEqual(
    [...left].map(([id, { state }]) => `${id} ${state}`),
    ["a taken", "b dropped", "c queued", "e queued"],
  );
});
