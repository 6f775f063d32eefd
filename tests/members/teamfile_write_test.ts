import assert from "node:assert/strict";
import { editTeamfile } from "../../team/members/teamfile/file.ts";
import { Sandbox, TEAM } from "../support/sandbox.ts";

const namesIn = (box: Sandbox) => [...Deno.readDirSync(box.dir)].map(({ name }) => name).sort();

Deno.test("a save that lands in the middle of an edit is kept", async () => {
  await using box = new Sandbox();
  const path = box.write("t.lmctl", TEAM);
  editTeamfile(path, ({ text }) => {
    if (text === TEAM) box.write("t.lmctl", `Saved.\n${TEAM}`);
    return `${text}Edited.\n`;
  });
  assert.equal(box.read("t.lmctl"), `Saved.\n${TEAM}Edited.\n`);
  assert.deepEqual(namesIn(box), ["t.lmctl"]);
});

Deno.test("a file that never stops changing is left as its other writer has it", async () => {
  await using box = new Sandbox();
  const path = box.write("t.lmctl", "x");
  const edit = ({ text }) => {
    box.write("t.lmctl", `${text}x`);
    return "edited";
  };
  assert.throws(() => editTeamfile(path, edit), /keeps changing/);
  assert.match(box.read("t.lmctl"), /^x+$/);
  assert.deepEqual(namesIn(box), ["t.lmctl"]);
});

Deno.test("the next write clears away the draft of a process that was killed", async () => {
  await using box = new Sandbox();
  const path = box.write("t.lmctl", TEAM);
  box.write(".mine.tmp", "");
  const script = box.write(
    `${box.home}/killed.ts`,
    `import { Draft } from "${import.meta.resolve("../../team/members/teamfile/draft.ts")}";
     new Draft(Deno.args[0]).write("half");
     Deno.kill(Deno.pid, "SIGKILL");`,
  );
  await box.spawn(Deno.execPath(), ["run", "-qA", "--no-config", script, path]).done;
  assert.deepEqual([namesIn(box).length, box.read("t.lmctl")], [3, TEAM]);
  await box.ok(["hire", "t.lmctl", "B", "--provider=mock"]);
  assert.deepEqual(namesIn(box), [".mine.tmp", "t.lmctl"]);
});

Deno.test("a write by root leaves the teamfile its owner's", async (test) => {
  await using box = new Sandbox();
  const path = box.write("t.lmctl", TEAM);
  await test.step({
    name: "as root",
    ignore: Deno.statSync(path).uid !== 0,
    async fn() {
      Deno.chownSync(path, 1234, 5678);
      await box.ok(["seed"]);
      const { uid, gid } = Deno.statSync(path);
      assert.deepEqual([uid, gid], [1234, 5678]);
    },
  });
});

Deno.test("no write takes a teamfile past the size that can be read", async () => {
  await using box = new Sandbox();
  const text = TEAM.padEnd(2 ** 20 - 10, "#");
  box.write("t.lmctl", text);
  for (const args of [["seed"], ["hire", "B", "--provider=mock"]]) {
    assert.match(await box.fails(args), /^error: Cannot write .* the limit of 1 MiB/);
  }
  assert.ok(box.read("t.lmctl") === text);
});
