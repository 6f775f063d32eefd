/** Plugins run in lmctl's own process, so one can show what the shipped permissions let it do. */
import assert from "node:assert/strict";
import { Sandbox } from "../../support/sandbox.ts";
import { plugin } from "./support.ts";

/** What comes of an expression that a plugin evaluates in a turn. */
async function attempt(box: Sandbox, expression: string) {
  const resume = `async *resume() {
    const text = await Promise.try(() => ${expression}).then(() => "allowed", (error) => error.name);
    yield { type: "result", text };
  }`;
  box.write("own.ts", plugin("own", resume));
  await box.ok(["plugin", "add", "own.ts", "--yes"]);
  await box.seed("team.lmctl", "_MEMBER_ alias=Lead provider=own access=full\n");
  return box.ok(["chat", "Lead", "go"]);
}

Deno.test("lmctl may run a listed program, but no other and no shell", async () => {
  await using box = new Sandbox();
  const run = (name: string) => `new Deno.Command("${name}", { args: ["--version"] }).output()`;
  assert.equal(await attempt(box, run("git")), "allowed");
  assert.equal(await attempt(box, run("cat")), "NotCapable");
  assert.equal(await attempt(box, run("sh")), "NotCapable");
});

Deno.test({
  name: "lmctl may connect to 127.0.0.1, but to no other loopback address",
  // macOS has no 127.0.0.2 to listen on.
  ignore: Deno.build.os === "darwin",
  async fn() {
    await using box = new Sandbox();
    using near = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    using other = Deno.listen({ hostname: "127.0.0.2", port: 0 });
    (await Deno.connect(other.addr)).close();
    const connect = ({ addr }: Deno.TcpListener) => `Deno.connect(${JSON.stringify(addr)})`;
    assert.equal(await attempt(box, connect(near)), "allowed");
    assert.equal(await attempt(box, connect(other)), "NotCapable");
  },
});
