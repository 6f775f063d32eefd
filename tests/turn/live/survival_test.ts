import assert from "node:assert/strict";
import { isRunning } from "../../support/processes.ts";
import { until } from "../../support/sandbox.ts";
import { freeze, openStore } from "../../support/store.ts";
import { EmberBox, lastJson } from "./support.ts";

Deno.test("a reply is recorded before its program has exited, and survives SIGKILL", async () => {
  await using box = await EmberBox.withTeam({ Coder: "ash" });
  const chat = box.start(["chat", "Coder", "linger on", "--json"]);
  const { pid } = await box.got("linger on");
  const lastTurn = async () => (await box.json(["tail", "Coder", "--turns", "1"])).turns[0];
  await until("the reply is recorded", async () => (await lastTurn()).state !== "running");
  await chat.end("SIGKILL");
  const { message_id: id } = JSON.parse(chat.stdout.split("\n")[0]);
  assert.equal(await box.ok(["mail", "read", id]), "re: linger on");
  await box.ok(["chat", "Coder", "next"]);
  assert.ok(!isRunning(pid));
});

Deno.test("time in which lmctl was frozen counts towards no time limit", async () => {
  await using box = await EmberBox.withTeam({ Coder: "ember" });
  const limits = ["--timeout", "6s", "--idle-timeout", "6s"];
  const chat = box.start(["chat", "Coder", "hold on", "--json", ...limits]);
  await box.got("hold on");
  await freeze(box, chat.pid);
  const wakeAt = Date.now() + 6000;
  // The limits run again once lmctl is awake, so `steer` starts before that and doesn't linger.
  const steered = box.json(["steer", "Coder", "still there", "--wait", "1ms"]);
  try {
    using db = openStore(box);
    await until("the text is offered", () => db.prepare("SELECT 1 FROM steering").get());
    await until("both limits have passed", () => Date.now() > wakeAt);
  } finally {
    Deno.kill(chat.pid, "SIGCONT");
  }
  assert.equal((await steered).status, "queued");
  box.gate(true);
  assert.equal((await lastJson(chat)).replyText, "re: still there");
});

Deno.test("a turn can be stopped after its line or its teamfile is deleted", async () => {
  await using box = await EmberBox.withTeam({ Lead: "ember", Coder: "ember", Dead: "ember" });
  const chats = ["Lead", "Coder", "Dead"].map((alias) =>
    box.start(["chat", alias, `hold ${alias}`])
  );
  const turns = await Promise.all(["Lead", "Coder", "Dead"].map((a) => box.got(`hold ${a}`)));
  await chats[2].end("SIGKILL");
  box.edit("team.lmctl", /.*alias=Coder.*\n/, "");
  assert.equal(await box.ok(["stop", "coder"]), "Stopped Coder");
  Deno.removeSync(box.path("team.lmctl"));
  assert.equal(await box.ok(["stop", "team.lmctl:Lead"]), "Stopped Lead");
  assert.equal(await box.ok(["stop", "Dead"]), "Stopped Dead");
  assert.deepEqual(turns.filter(({ pid }) => isRunning(pid)), []);
  assert.match(await box.fails(["stop", "Lead"]), /There is no teamfile/);
});
