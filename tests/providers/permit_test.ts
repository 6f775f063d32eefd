import assert from "node:assert/strict";
import { mayChange, mayRun } from "../../providers/adapter/permit.ts";
import { requestPattern } from "../../providers/copilot/hooks.ts";
import { JsonReader } from "../../team/json.ts";
import { isGranted } from "../../team/programs/process/acp/permission.ts";
import { Sandbox } from "../support/sandbox.ts";

const GRANT = { access: "edit", allow: ["npm test", "git add"], teamCommands: ["lmctl chat"] };

const ALLOWED = [
  "npm test",
  "npm test -- a.ts 2>&1",
  "git add . && npm test",
  `lmctl chat Coder "a; b > c\nd"`,
  "lmctl chat Coder '$(x) `y`'",
];
const REFUSED = [
  "",
  "npm tests",
  "X=1 npm test",
  "\u00a0npm test",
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
  `npm test "a\\" '"; touch x; #'`,
  'npm test "$(touch x)"',
];

Deno.test("a command line runs only if each command in it is allowed and plain", () => {
  assert.deepEqual([...ALLOWED, ...REFUSED].filter((line) => mayRun(GRANT, line)), ALLOWED);
  assert.ok(mayRun(GRANT, 'lmctl chat Coder "say \\"\\$5\\""'));
  assert.ok(!mayRun({ ...GRANT, access: "read" }, "npm test"));
});

Deno.test("copilot's hook approves the same command lines", async () => {
  await using box = new Sandbox();
  box.link("grep");
  const request = (command: string) =>
    JSON.stringify({ cwd: "/project", toolName: "bash", toolInput: { command } });
  const pattern = requestPattern([...GRANT.allow, ...GRANT.teamCommands]);
  const stdin = [...ALLOWED, ...REFUSED].map(request).join("\n");
  const { stdout, stderr } = await box.spawn(`${box.bin}/grep`, ["-E", pattern], { stdin }).done;
  assert.deepEqual([stdout.trimEnd().split("\n"), stderr], [ALLOWED.map(request), ""]);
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

Deno.test("an ACP agent's allowed command runs only in the member's folders", async () => {
  await using box = new Sandbox();
  const turn = { ...GRANT, dir: box.dir, writable: [] };
  const runsIn = (cwd) =>
    isGranted(turn, new JsonReader({ kind: "execute", rawInput: { command: "npm test", cwd } }));
  assert.deepEqual([undefined, "src", box.home].map(runsIn), [true, true, false]);
});
