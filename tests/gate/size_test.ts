import assert from "node:assert/strict";
import { Guarded } from "./guarded.ts";

const megabytes = (count: number, fill = 0) => new Uint8Array(count * 1e6).fill(fill);

async function largeFiles(box: Guarded, commits: string[]) {
  const results = await box.evaluate("guards.findLargeFiles(change)", commits);
  return results.map((found) => found.map(({ path, problem }) => `${path} ${problem}`));
}

Deno.test("a file of over 10 MB is found if it is new or has grown past that", async () => {
  await using box = await Guarded.of({ "old.bin": megabytes(12, 1), "small.txt": "small" });
  const commits = [
    await box.candidate({ "a b/new.bin": megabytes(30), "full.bin": megabytes(10) }),
    await box.candidate({ "small.txt": new Uint8Array(1e7 + 1) }),
    await box.candidate({ "old.bin": null, "moved.bin": megabytes(12, 1) }),
    await box.candidate({ "old.bin": megabytes(13, 2) }),
    await box.candidate({ "old.bin": null, "small.txt": "" }),
    await box.candidate({ ".gitattributes": "* -diff\n", "x.bin": megabytes(11) }),
  ];
  assert.deepEqual(await largeFiles(box, commits), [
    ["a b/new.bin is 30 MB"],
    ["small.txt is 10.1 MB"],
    [],
    [],
    [],
    ["x.bin is 11 MB"],
  ]);
});

Deno.test("a file in LFS may be large, and a secret in it is still found", async () => {
  await using box = await Guarded.of({ ".gitattributes": "*.bin filter=lfs -text\n" });
  box.link("git-lfs");
  await box.git(["lfs", "install", "--local", "--skip-repo"]);
  const commit = await box.candidate({ "a.bin": `${"line\n".repeat(3e6)}made-up-value-1\n` });
  assert.deepEqual(await largeFiles(box, [commit]), [[]]);
  const options = `{ folder: "", env: { MY_TOKEN: "made-up-value-1" } }`;
  const [[found]] = await box.evaluate(`guards.findSecrets(change, ${options})`, [commit]);
  assert.deepEqual([found.path, found.line], ["a.bin", 3e6 + 1]);
});

Deno.test("a patch is written to a file, and only names a file that is too large to read", async () => {
  await using box = await Guarded.of({ "a.txt": "one\n" });
  const commit = await box.candidate({ "a.txt": "two\n", "big.txt": "line\n".repeat(3e6) });
  const path = box.path("../change.patch");
  await box.evaluate(`git.writePatch(checkout, { from: base, to: commit }, "${path}")`, [commit]);
  assert.match(box.read(path), /^-one\n\+two\nToo large to show: big.txt\n$/m);
});
