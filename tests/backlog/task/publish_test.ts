/** Publishing to a remote that is a plain folder. What needs `gh` is in tests/github. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { inert } from "../../../team/backlog/forge/github/comments.ts";
import { secretBlanker } from "../../../team/backlog/task/publish/blank.ts";
import { signalProcesses } from "../../../team/base/platform/mod.ts";
import { ScriptedProject } from "../../support/scripted_project.ts";

Deno.test("a task's branch is pushed with its large files, and without the user's own commits", async () => {
  await using box = await ScriptedProject.with(undefined, {
    ".gitattributes": "*.bin filter=lfs -text\n",
  });
  box.link("git-lfs");
  const remote = join(box.root, "remote.git");
  await box.git(["lfs", "install", "--skip-repo"]);
  await box.git(["clone", "-q", "--bare", ".", remote]);
  await box.git(["remote", "add", "origin", `file://${remote}`]);
  box.write("mine.txt", "not pushed\n");
  await box.commit();
  await box.addTasks({ a: "echo large >a.bin" });

  const { code, stdout, stderr } = await box.runTasks("--publish");

  assert.equal(code, 0, stderr);
  const [, branch] = stdout.match(/Pushed a .* (lmctl\/team\/a-\w+), for main/)!;
  await box.git(["clone", "-q", "--branch", branch, `file://${remote}`, join(box.root, "clone")]);
  assert.equal(box.read(join(box.root, "clone/a.bin")), "large\n");
  assert.equal(box.exists(join(box.root, "clone/mine.txt")), false);
});

Deno.test("a text for GitHub mentions nobody, refers to no issue and loads nothing", () => {
  const texts = [
    ...["@everyone", "@org/team", "\\@you", "&#64;you", "&commat;you", "<!-- lmctl x -->"],
    ...["Fixes #1", "fixes a/b#2", "closes gh-3", "GH\\-4", "https://github.com/a/b/issues/5"],
    ...["![x](https://example.com/x.png)", "<img src=x>"],
  ];
  for (const text of texts) {
    assert.doesNotMatch(inert(text), /@\w|#\d|gh\\?-\d|issues\/\d|&[#\w]|<[!\w]|!\[/i);
    assert.equal(inert(text).replaceAll("\u200b", ""), text);
  }
  const plain = "# A heading, a < b && c, and `x[1]` @ noon";
  assert.equal(inert(plain), plain);
});

Deno.test("a text for a forge loses each key whole, though it lies in another or is cut off", async () => {
  await using box = await ScriptedProject.with();
  const blank = await secretBlanker(box.dir);
  const mixed = (length: number) => "a1B2c3D4e5".repeat(10).slice(0, length);
  const login = `https://sk_live_${mixed(24)}:Madeuppassw0rd99@api.corp.com/x`;
  assert.equal(await blank(login), "[basicauth key]/x");
  const cutOff = `It has\n-----BEGIN PRIVATE ${"KEY"}-----\n${mixed(64)}\n${mixed(32)}\n(cut)`;
  assert.equal(await blank(cutOff), "It has\n[privatekey key]\n(cut)");
});

Deno.test("no process group can be given to kill, which may take it for every process", async () => {
  // No group has this number, and SIGCONT would harm none.
  await assert.rejects(signalProcesses([-9_999_999], "CONT"), /ids of processes/);
});
