import assert from "node:assert/strict";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("the installed command doesn't let Deno check for updates", {
  ignore: !Deno.env.get("LMCTL_BIN"),
}, async () => {
  const asked = [];
  await using proxy = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    asked.push(request.url);
    return new Response(null, { status: 403 });
  });
  await using box = await Sandbox.seeded();
  delete box.env.DENO_NO_UPDATE_CHECK;
  // Deno checks half a second after it starts, unless its cache shows a recent check.
  box.env.DENO_DIR = join(box.root, "deno");
  box.env.HTTPS_PROXY = `http://127.0.0.1:${proxy.addr.port}`;
  await box.ok(["chat", "team.lmctl:Lead", "!sleep 1.5"]);
  assert.deepEqual(asked, []);
});
