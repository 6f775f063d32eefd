import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT, Sandbox } from "../../support/sandbox.ts";
import { ACP_AGENT } from "../../support/stand_ins.ts";
import { examplesIn, installAcme, publish } from "./support.ts";

const [CLI_PLUGIN, ACP_PLUGIN] = examplesIn("plugins.md");

Deno.test("going by the guide, a CLI from a path and an ACP agent from git join a team", async () => {
  await using box = new Sandbox();
  installAcme(box);
  box.program("zeta", ACP_AGENT);

  assert.equal(await box.ok(["plugin", "new", "acme"]), box.path("acme.ts"));
  box.write("acme.ts", CLI_PLUGIN);
  assert.match(await box.ok(["plugin", "test", "./acme.ts"]), /acme passed 5 of 5 checks$/);
  await box.ok(["plugin", "add", "./acme.ts", "--yes"]);

  box.write("zeta/plugin.ts", ACP_PLUGIN);
  await box.ok(["plugin", "add", await publish(box, "zeta"), "--yes"]);
  const commit = await box.git(["rev-parse", "HEAD"], { cwd: "zeta" });
  for (const source of ["acme.ts", "zeta"]) Deno.removeSync(box.path(source), { recursive: true });
  const { plugins } = await box.json(["plugin", "list"]);
  assert.deepEqual(plugins.map((each) => [each.name, each.command, each.commit, each.problem]), [
    ["acme", "acme", null, null],
    ["zeta", "zeta", commit, null],
  ]);
  assert.match(await box.ok(["plugin", "test", "zeta"]), /zeta passed 8 of 8 checks$/);

  box.write(
    "team.lmctl",
    "_MEMBER_ alias=Lead provider=acme\n_MEMBER_ alias=Coder provider=zeta access=full\n",
  );
  assert.deepEqual(await box.json(["lint"]), { ok: true, diagnostics: [] });
  await box.ok(["seed"]);
  assert.match(box.read("team.lmctl"), /provider=acme .*model=acme-1\n.*model=acp-1/);
  await box.ok(["chat", "Coder", "the first thing"]);
  const reply = await box.json(["chat", "Lead", "ask Coder the second thing"]);
  assert.match(reply.replyText, /the first thing.*Message from Lead.*the second thing/s);
  assert.equal(reply.usage.inputTokens, 7);
});

Deno.test("the skeleton works as written, in a folder with its own package.json", async () => {
  await using box = new Sandbox();
  box.link("tail");
  box.write("package.json", '{ "type": "commonjs" }');
  await box.ok(["plugin", "new", "fresh"]);
  assert.equal((await box.json(["plugin", "test", "fresh.ts"])).ok, true);
  await box.ok(["plugin", "add", "fresh.ts", "--yes"]);
  await box.seed("team.lmctl", "_MEMBER_ alias=Lead provider=fresh access=full\n");
  assert.match(await box.ok(["chat", "Lead", "hello"]), /User: hello$/);
});

Deno.test("the skeleton and the guide's examples have the contract's types", async () => {
  await using box = new Sandbox();
  await box.ok(["plugin", "new", "fresh"]);
  box.write("acme.ts", CLI_PLUGIN);
  box.write("zeta.ts", ACP_PLUGIN);
  box.write(
    "deno.json",
    JSON.stringify({ imports: { lmctl: join(ROOT, "providers", "contract.ts") } }),
  );
  const args = ["check", "fresh.ts", "acme.ts", "zeta.ts"];
  // With this machine's environment, which knows the way to its npm registry.
  const checked = await new Deno.Command(Deno.execPath(), { args, cwd: box.dir }).output();
  assert.ok(checked.success, new TextDecoder().decode(checked.stderr));
});

Deno.test("plugin new overwrites nothing, and takes only a usable name", async () => {
  await using box = new Sandbox();
  box.write("mine.ts", "precious");
  assert.match(await box.fails(["plugin", "new", "mine"]), /already exists/);
  assert.equal(box.read("mine.ts"), "precious");
  assert.match(await box.fails(["plugin", "new", "mock"]), /built-in provider "mock"/);
  assert.match(
    await box.fails(["plugin", "new", "../up"], { code: 2 }),
    /can't be a plugin's name/,
  );
});
