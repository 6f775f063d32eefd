import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

const TEAM = "Notes\r\n_MEMBER_ alias=Lead provider=mock";

Deno.test("hire appends one line, in the file's own style", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", TEAM);
  const { code } = await box.run([
    "hire",
    "t.lmctl",
    "Q A",
    "--provider=mock",
    '--role=Say "no"',
  ]);
  const line = `_MEMBER_ alias="Q A" provider=mock role='Say "no"'`;
  assert.deepEqual([code, box.read("t.lmctl")], [0, `${TEAM}\r\n${line}\r\n`]);
});

Deno.test("hire refuses a line with an error, and writes nothing", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", TEAM);
  const refusals: [string[], number, RegExp][] = [
    [["lead", "--provider=mock"], 1, /Duplicate alias/],
    [["B", "--provider=cladue"], 1, /did you mean "claude"/],
    [["B", "--provider=mock", "--access=reed"], 1, /Invalid access/],
    [["B", "--provider=mock", "--role=a\nb"], 1, /line break/],
    [["B"], 2, /--provider/],
  ];
  for (const [args, exitCode, message] of refusals) {
    const { code, stderr } = await box.run(["hire", "t.lmctl", ...args]);
    assert.match(stderr, message);
    assert.deepEqual([code, box.read("t.lmctl")], [exitCode, TEAM]);
  }
});

Deno.test("hires at once are all kept, and an alias goes to only one", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", TEAM);
  const hire = (alias: string) => box.run(["hire", `t.lmctl:${alias}`, "--provider=mock"]);
  const results = await Promise.all(["A", "B", "C", "A"].map(hire));
  assert.deepEqual(results.map(({ code }) => code).sort(), [0, 0, 0, 1]);
  assert.deepEqual(box.read("t.lmctl").match(/(?<=alias=)\w+/g)?.sort(), [
    "A",
    "B",
    "C",
    "Lead",
  ]);
});
