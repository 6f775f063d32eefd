import assert from "node:assert/strict";
import { until } from "../support/sandbox.ts";
import { StandIn } from "../support/stand_in.ts";
import { openStore } from "../support/store.ts";
import { listed } from "./support.ts";

for (const signal of ["SIGKILL", "SIGTERM"] as const) {
  Deno.test(`a detached chat that gets ${signal} while it waits stays in view, and can be delivered`, async () => {
    await using box = await StandIn.seeded();
    const holder = await box.cli.occupy("Coder");
    const name = await box.ok(["chat", "Coder", "%say done late", "--detach", "--wait"]);
    Deno.kill((await box.json(["status"])).waits[0].pid, signal);
    await until(
      "it has failed",
      async () => (await box.json(["mail", "history", name])).state === "failed",
    );
    assert.match(await box.ok(["mail", "pending"]), /msg_5 +failed +operator → Coder .*done late/);
    for (const command of ["status", "report"]) {
      assert.match(
        (await box.run([command])).stdout,
        /never delivered[^]*lmctl mail deliver msg_5/,
      );
    }

    assert.match(await box.fails(["mail", "deliver", name]), /Coder is busy/);
    assert.deepEqual(await listed(box, ["pending"]), [name]);
    box.cli.open("Coder");
    await holder.done;
    assert.equal(await box.ok(["mail", "deliver", name]), "done late");
    assert.equal(await box.ok(["mail", "read", name]), "done late");
    assert.deepEqual(await listed(box, ["pending"]), []);
  });
}

Deno.test("a wait that runs out stays in view until it is cancelled, unless its caller saw the error", async () => {
  await using box = await StandIn.seeded();
  await box.cli.occupy("Coder");
  assert.match(await box.fails(["chat", "Coder", "seen", "--wait", "50ms"]), /Waited/);
  const name = await box.ok(["chat", "Coder", "unseen", "--detach", "--wait", "300ms"]);
  assert.match(await box.fails(["mail", "read", name, "--wait"]), /Waited/);
  assert.deepEqual(await listed(box, ["pending"]), [name]);
  await box.ok(["mail", "cancel", name]);
  assert.deepEqual(await listed(box, ["pending"]), []);
});

Deno.test("a chat that is killed while it waits for a limit stays in view, and a task's message doesn't", async () => {
  await using box = await StandIn.seeded();
  const limit = `%limit ${Date.now() + 3_600_000}`;
  const chat = box.start(["chat", "Coder", limit, "--wait"]);
  await until("the chat waits", () => chat.stderr.includes("waiting:"));
  await chat.end("SIGKILL");
  assert.deepEqual(await listed(box, ["pending"]), ["msg_4"]);

  using db = openStore(box);
  db.exec("UPDATE turns SET kind = 'task' WHERE kind = 'chat'");
  assert.deepEqual(await listed(box, ["pending"]), []);
});

Deno.test("a lost chat is sent again with its check, its schema and its attachments", async () => {
  await using box = await StandIn.seeded();
  const holder = await box.cli.occupy("Coder");
  const flags = ["--attach", box.write("notes.txt", "attached words"), "--detach", "--wait"];
  const [checked, cancelled] = [
    await box.ok([
      ...["chat", "Coder", "%say [1]", ...flags],
      ...["--schema", box.write("schema.json", '{"type": "array"}')],
      ...["--check", 'cat "$HOME"/.lmctl/attached/*/1/notes.txt > checked'],
    ]),
    await box.ok(["chat", "Coder", "never mind", ...flags]),
  ];
  for (const { pid } of (await box.json(["status"])).waits) Deno.kill(pid, "SIGKILL");
  await until("both have failed", async () => (await listed(box, ["pending"])).length === 2);
  box.cli.open("Coder");
  await holder.done;
  await box.ok(["mail", "cancel", cancelled]);

  const { replyJson } = await box.json(["mail", "deliver", checked]);
  assert.ok(box.exists("checked"), "its check didn't run");
  assert.deepEqual([replyJson, box.read("checked")], [[1], "attached words"]);
  assert.match(box.cli.calls().at(-1).prompt, /Attached file.*\/attached\/.*\/1\/notes.txt"/);
  assert.deepEqual([...Deno.readDirSync(`${box.lmctlHome}/attached`)], []);
});
