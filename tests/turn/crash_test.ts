import assert from "node:assert/strict";
import { until } from "../support/sandbox.ts";
import { byShell, STAND_IN_TEAM, StandIn } from "../support/stand_in.ts";

Deno.test("stop isn't undone by delivering again what a killed lmctl was delivering", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, { LMCTL_MAILBOX_QUEUE_ENABLED: "true" });
  const busy = await box.cli.occupy("Coder");
  const env = { LMCTL_SELF_SESSIONID: box.sessionOf("Lead")! };
  const { message_id } = await box.json(["chat", "Coder", "%hold mail"], { env });
  box.cli.open("Coder");
  await busy.done;
  const delivery = box.start(["mail", "deliver", message_id]);
  await box.cli.reached("mail");
  await delivery.end("SIGKILL");
  await box.ok(["stop", "Coder"]);
  assert.equal((await box.json(["mail", "pending"])).messages[0].state, "failed");
});

for (const stage of ["worked on", "waiting in line"]) {
  Deno.test(`a member hears that its call died with lmctl while it was ${stage}`, async () => {
    await using box = await StandIn.seeded();
    if (stage === "waiting in line") await box.cli.occupy("Coder");
    const call = byShell("chat", "Coder", "%hold call", "--detach", "--wait");
    const chat = box.start(["chat", "Lead", call]);
    await until("Lead has replied", () => chat.stdout);
    await chat.end("SIGKILL");
    await box.ok(["chat", "Lead", "any news?"]);
    box.cli.open("call");
    assert.match(box.cli.calls().at(-1)!.prompt, /Your message msg_\d+ to Coder failed/);
  });
}
