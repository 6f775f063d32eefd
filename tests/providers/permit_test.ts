import assert from "node:assert/strict";
import { mayChange, mayRun } from "../../providers/permit.ts";
import { Sandbox } from "../support/sandbox.ts";

const GRANT = { access: "edit", allow: ["npm test", "git add"], teamCommands: ["lmctl chat"] };

Deno.test("a command line runs only if each command in it is allowed and plain", () => {
  const allowed = [
    "npm test",
    "npm test -- a.ts 2>&1",
    "git add . && npm test",
    `lmctl chat Coder "a; b > c \\"d\\" \\$e\nf"`,
    "lmctl chat Coder '$(x) `y`'",
  ];
  const refused = [
    "",
    "npm tests",
    "X=1 npm test",
    "npm test; touch x",
    "npm test\ntouch x",
    "npm test | tee x",
    "npm test & touch x",
    "npm test > x",
    "npm test 2>&1x",
    "npm test $(touch x)",
    'npm test "`touch x`"',
    "npm test #'\ntouch x #'",
    "npm test 'open",
  ];
  assert.deepEqual([...allowed, ...refused].filter((line) => mayRun(GRANT, line)), allowed);
  assert.ok(!mayRun({ ...GRANT, access: "read" }, "npm test"));
});

Deno.test("a file may change only inside the member's folders, wherever links lead", async () => {
  await using box = new Sandbox();
  Deno.symlinkSync(box.home, box.path("out"));
  Deno.symlinkSync(`${box.home}/new`, box.path("dangling"));
  const grant = { ...GRANT, dir: box.dir, writable: [box.bin] };
  const allowed = ["a.txt", "new/deep/a.txt", box.path("a.txt"), `${box.bin}/new`];
  const refused = ["../a", "out/a", "out/../a", "dangling", "~/a", `${box.dir}-next/a`];
  assert.deepEqual([...allowed, ...refused].filter((path) => mayChange(grant, path)), allowed);
  assert.ok(!mayChange({ ...grant, access: "read" }, "a.txt"));
});
