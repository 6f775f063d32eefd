import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { Sandbox } from "../../support/sandbox.ts";
import { examplesIn, installAcme, plugin, publish } from "./support.ts";

const LEAVES_A_MARK = `Deno.writeTextFileSync(Deno.env.get("HOME") + "/ran", "");\n`;
const ran = (box: Sandbox) => box.exists(join(box.home, "ran"));
const add = (box: Sandbox, source: string) => box.json(["plugin", "add", source, "--yes"]);

Deno.test("without a yes, add shows the plugin and runs none of it", async () => {
  await using box = new Sandbox();
  const source = LEAVES_A_MARK + plugin("shy");
  box.write("shy.ts", source);
  const shown = await box.fails(["plugin", "add", "shy.ts"]);
  assert.ok(shown.includes(createHash("sha256").update(source).digest("hex")), shown);
  assert.match(shown, /--yes/);
  assert.equal(ran(box), false);
  assert.deepEqual(await box.json(["plugin", "list"]), { plugins: [] });
  await add(box, "shy.ts");
  assert.equal(ran(box), true);
});

Deno.test("a teamfile loads no code from a path or a URL", async () => {
  await using box = new Sandbox();
  const path = box.write("near.ts", LEAVES_A_MARK + plugin("near"));
  const names = ["near", "./near.ts", path, `file://${path}`];
  box.write("team.lmctl", names.map((n, i) => `_MEMBER_ alias=M${i} provider=${n}\n`).join(""));
  const { diagnostics } = await box.json(["lint"]);
  assert.deepEqual(diagnostics.map(({ code }) => code), names.map(() => "invalid-provider"));
  await box.fails(["seed"]);
  assert.equal(ran(box), false);
});

Deno.test("a changed copy is refused unrun, fails only its members, and adding mends it", async () => {
  await using box = new Sandbox();
  box.write("own.ts", plugin("own"));
  const { sha256 } = await add(box, "own.ts");
  await box.seed("team.lmctl", "_MEMBER_ alias=A provider=own\n_MEMBER_ alias=B provider=mock\n");
  box.edit(join(box.lmctlHome, "plugins", "own", sha256, "own.ts"), /^/, LEAVES_A_MARK);

  assert.match(await box.fails(["chat", "A", "hi"]), /Plugin "own" is refused: .*SHA-256/);
  assert.match(await box.ok(["plugin", "list"]), /own .* refused/);
  assert.equal((await box.json(["lint"])).ok, false);
  assert.equal(await box.ok(["chat", "B", "!say fine"]), "fine");
  assert.equal(ran(box), false);

  await add(box, "own.ts");
  assert.match(await box.ok(["chat", "A", "again"]), /^You are A.*again$/s);
});

Deno.test("a repository of several files is pinned as a whole", async () => {
  await using box = new Sandbox();
  box.write("repo/lib/word.ts", 'export const WORD = "many-1";');
  box.write("repo/other.ts", "");
  box.write(
    "repo/plugin.ts",
    `import { WORD } from "./lib/word.ts";\n${plugin("many", "observeModel: () => WORD")}`,
  );
  const { sha256 } = await add(box, await publish(box, "repo"));
  await box.seed("team.lmctl", "_MEMBER_ alias=A provider=many\n");
  assert.match(box.read("team.lmctl"), /model=many-1/);
  box.edit(join(box.lmctlHome, "plugins", "many", sha256, "lib", "word.ts"), "-1", "-2");
  assert.match(await box.fails(["chat", "A", "hi"]), /"many" is refused/);
});

Deno.test("add refuses what is no plugin, says why, and keeps the installed one", async () => {
  await using box = new Sandbox();
  box.write("own.ts", plugin("own"));
  const pin = await add(box, "own.ts");
  const cases: [string, RegExp][] = [
    [plugin("claude"), /name of the built-in provider "claude"/],
    [plugin("own", "apiVersion: 2"), /apiVersion 2, but this lmctl knows 1/],
    [plugin("own", "resume: 1, access: ['all']"), /`resume` must be a function; `access` must be/],
    [plugin("own", "command: './run'"), /`command` must be a program's name or absolute path/],
    [plugin("../own"), /`name` must be lower-case/],
    ["export const provider = {};", /default export must be an object/],
    ['throw new Error("no luck");', /bad\.ts is broken: no luck/],
    ["\nexport default { a b };", /bad\.ts is broken: SyntaxError.* at bad\.ts:2:\d+/],
    ['import { Provider } from "lmctl";', /use `import type`/],
    ['import "./part.ts";', /not found "part\.ts"; .*give its folder/],
  ];
  for (const [source, reason] of cases) {
    box.write("bad.ts", source);
    assert.match(await box.fails(["plugin", "add", "bad.ts", "--yes"]), reason);
  }
  for (const name of ["a", "b"]) box.write(`two/${name}.ts`, plugin(name));
  assert.match((await add(box, "two")).message, /Cannot tell which module.*a\.ts, b\.ts/);
  assert.match((await add(box, "missing.ts")).message, /Cannot read .*missing\.ts/);
  assert.match((await add(box, `file://${box.dir}/nothing`)).message, /Cannot clone/);
  assert.deepEqual(await box.json(["plugin", "list"]), { plugins: [pin] });
});

Deno.test("a plugin that breaks later is named in its own member's error", async () => {
  await using box = new Sandbox();
  box.write("own.ts", `if (Deno.env.get("BREAK")) throw new Error("bad day");\n${plugin("own")}`);
  await add(box, "own.ts");
  await box.seed("team.lmctl", "_MEMBER_ alias=A provider=mock\n_MEMBER_ alias=B provider=own\n");
  const reply = await box.ok(["chat", "A", "!ask B hi\n!say I go on"], { env: { BREAK: "1" } });
  assert.match(reply, /Plugin "own" is broken: bad day\nI go on$/);
});

Deno.test("a plugin's stray error fails its next turn, and no one else's", async () => {
  await using box = new Sandbox();
  const resume = `async *resume(turn, host) {
    Promise.reject(new Error("forgotten"));
    await new Promise((done) => setTimeout(() => { done(); throw new Error("stray"); }));
    yield { type: "result", text: "first" };
  }`;
  box.write("own.ts", plugin("own", resume));
  await add(box, "own.ts");
  await box.seed("team.lmctl", "_MEMBER_ alias=A provider=mock\n_MEMBER_ alias=B provider=own\n");
  const reply = await box.ok(["chat", "A", "!ask B hi\n!ask B again\n!say I go on"]);
  assert.match(reply, /^first\n.*Plugin "own" is broken: it threw outside any call.*\nI go on$/);
});

Deno.test("a member can't add, test or remove a plugin", async () => {
  await using box = new Sandbox();
  box.write("own.ts", LEAVES_A_MARK + plugin("own"));
  for (const args of [["add", "own.ts", "--yes"], ["test", "own.ts"], ["remove", "own"]]) {
    const said = await box.fails(["plugin", ...args], { env: { LMCTL_TURN: "a turn" } });
    assert.match(said, /a plugin from inside a turn/);
  }
  assert.equal(ran(box), false);
});

Deno.test("the launcher starts only an approved command, until its plugin is removed", async () => {
  await using box = new Sandbox();
  box.write("own.ts", plugin("own", "command: 'cat'"));
  await add(box, "own.ts");
  const approval = join(box.lmctlHome, "plugins", "own", "approved");
  const launch = (...args: string[]) =>
    box.spawn(join(box.bin, "lmctl-plugin-exec"), args, { stdin: "through" }).done;
  assert.deepEqual(await launch(approval, "cat"), { code: 0, stdout: "through", stderr: "" });
  for (const args of [[approval, "env"], [approval, "ca*"], ["cat"], []]) {
    assert.equal((await launch(...args)).code, 126);
  }
  assert.equal(await box.ok(["plugin", "remove", "own"]), "Removed own");
  assert.equal((await launch(approval, "cat")).code, 126);
  assert.match(await box.fails(["plugin", "remove", "own"]), /not an installed plugin/);
  assert.match(await box.fails(["plugin", "remove", "mock"]), /built in/);
});

Deno.test("with no folder of its own on PATH, add prints the line that makes it work", async () => {
  await using box = new Sandbox();
  installAcme(box);
  box.write("acme.ts", examplesIn("plugins.md")[0]);
  box.write("team.lmctl", "_MEMBER_ alias=Lead provider=acme\n");
  const lmctl = join(box.root, "lmctl");
  Deno.renameSync(join(box.bin, "lmctl"), lmctl);

  const line = `export PATH=${box.lmctlHome}/bin:"$PATH"`;
  for (const args of [["plugin", "add", "acme.ts", "--yes"], ["seed"]]) {
    const { stderr } = await box.spawn(lmctl, args).done;
    assert.ok(stderr.includes(line), stderr);
  }
  const env = { PATH: `${box.lmctlHome}/bin:${box.bin}` };
  assert.equal((await box.spawn(lmctl, ["seed"], { env }).done).stdout, "Seeded 1 member\n");
});

Deno.test("a plugin whose CLI is missing fails as not_installed, with its hint", async () => {
  await using box = new Sandbox();
  box.write("acme.ts", examplesIn("plugins.md")[0]);
  await add(box, "acme.ts");
  box.write("team.lmctl", "_MEMBER_ alias=Lead provider=acme\n");
  const [lead] = (await box.json(["seed"])).members;
  assert.equal(lead.errorKind, "not_installed");
  assert.match(lead.message, /`acme` is not on PATH.*npm install -g acme/);
});
