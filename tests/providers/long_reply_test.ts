import assert from "node:assert/strict";
import { StandIn } from "../support/stand_in.ts";

Deno.test("a reply of 100 MB fails the turn with an error that names lmctl's limit", async () => {
  await using box = await StandIn.seeded();
  const start = `echo '{"type":"result","is_error":false,"result":"' | head -c 44`;
  const flood = "head -c 100000000 /dev/zero; echo '\"}'";
  // It then stays, as a live program does.
  box.program("claude", ["/bin/sh", "-c", `cat >/dev/null; ${start}; ${flood}; sleep 600`]);
  const outcome = await box.json(["chat", "team.lmctl:Lead", "hi"]);
  assert.equal(outcome.errorKind, "provider_error");
  assert.match(JSON.stringify(outcome), /over 50 MiB, which is lmctl's limit/);
});
