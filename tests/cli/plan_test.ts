import assert from "node:assert/strict";
import { parseTeamfile } from "../../grammar/parse.ts";
import { withRoom } from "../support/limited_room.ts";
import { Sandbox } from "../support/sandbox.ts";

const roster = (text: string) => parseTeamfile(text).members.map((m) => `${m.alias}:${m.provider}`);

Deno.test("each pattern passes lint as written", async () => {
  await using box = new Sandbox();
  const names = ["solo", "pair", "review", "research"];
  for (const name of names) await box.run(["plan", "--name", name, "--pattern", name]);
  const { stdout } = await box.run(["lint", ...names.map((name) => `${name}.lmctl`)]);
  assert.match(stdout, /0 errors, 0 warnings\nok\n$/);
  assert.deepEqual(names.map((name) => roster(box.read(`${name}.lmctl`)).length), [1, 2, 3, 3]);
});

Deno.test("plan fits the team to the project and the installed CLIs", async () => {
  await using box = new Sandbox();
  box.write("package.json", '{"scripts": {"test": "vitest"}}');
  box.write("package-lock.json", "{}");
  box.program("claude", ["false"]);
  box.program("codex", ["false"]);
  const stdout = `${box.dir}/project.lmctl\n`;
  assert.deepEqual(await box.run(["plan"]), { code: 0, stdout, stderr: "" });
  const text = box.read("project.lmctl");
  const [, coder, reviewer] = parseTeamfile(text).members;
  assert.deepEqual(roster(text), ["Lead:claude", "Coder:codex", "Reviewer:claude"]);
  assert.deepEqual(coder.allow, ["npm test", "git add", "git commit"]);
  assert.deepEqual([coder.check, coder.setup], ["npm test", "npm ci"]);
  assert.equal(reviewer.access, "read");
  assert.match(text, /lmctl lint.*lmctl seed.*lmctl help teamfile/s);
  assert.match(box.read("durable-memory/index.md"), /^# /);
});

Deno.test("plan uses only the CLI that is installed", async () => {
  await using box = new Sandbox();
  box.program("codex", ["false"]);
  await box.run(["plan", "new", "--pattern", "pair"]);
  assert.deepEqual(roster(box.read("new/new.lmctl")), ["Lead:codex", "Coder:codex"]);
});

Deno.test("only --force replaces a teamfile, and nothing replaces the memory", async () => {
  await using box = new Sandbox();
  box.write("project.lmctl", "mine");
  box.write("durable-memory/index.md", "known");
  const { code, stderr } = await box.run(["plan"]);
  assert.deepEqual([code, box.read("project.lmctl")], [1, "mine"]);
  assert.match(stderr, /already exists.*--force/s);
  await box.run(["plan", "--force", "--provider", "Mock,codex"]);
  assert.deepEqual(roster(box.read("project.lmctl")), [
    "Lead:mock",
    "Coder:codex",
    "Reviewer:mock",
  ]);
  assert.equal(box.read("durable-memory/index.md"), "known");
});

Deno.test("a mistyped pattern or provider writes nothing", async () => {
  await using box = new Sandbox();
  assert.match((await box.run(["plan", "--pattern", "reveiw"])).stderr, /mean "review"/);
  assert.match((await box.run(["plan", "--provider", "cladue"])).stderr, /mean "claude"/);
  assert.deepEqual([...Deno.readDirSync(box.dir)], []);
});

Deno.test("plan takes a teamfile's name for the file, and --force keeps its mode", async () => {
  await using box = new Sandbox();
  const path = box.path("sub/team.lmctl");
  assert.equal(await box.ok(["plan", "sub/team.lmctl", "--provider=mock"]), path);
  Deno.chmodSync(path, 0o600);
  await box.ok(["plan", "sub/team.lmctl", "--provider=mock", "--pattern=solo", "--force"]);
  assert.deepEqual(roster(box.read(path)), ["Lead:mock"]);
  assert.equal(Deno.statSync(path).mode! & 0o777, 0o600);
});

Deno.test("a plan that can't be written leaves no half of a teamfile", async () => {
  await using box = new Sandbox();
  const { stderr } = await withRoom(box, 0, ["plan", "--provider", "mock"]);
  assert.ok(stderr.includes(`Cannot write ${box.path("project.lmctl")}`), stderr);
  assert.deepEqual([...Deno.readDirSync(box.dir)], []);
});

Deno.test("the manual that a plan points to fits 80 columns, and its example passes lint", async () => {
  await using box = new Sandbox();
  const lines = (await box.ok(["help", "teamfile"])).split("\n");
  assert.deepEqual(lines.filter((line) => line.length > 80), []);
  const example = lines.filter((line) => /^ {2}_(MEMBER|DEFAULTS)_/.test(line)).map((line) =>
    line.trim()
  );
  box.write("t.lmctl", example.join("\n"));
  assert.match(await box.ok(["lint"]), /0 errors, 0 warnings/);
});
