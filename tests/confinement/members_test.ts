/** Members' commands, through a plugin that gives each message to the sandbox's shell. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Repository } from "../support/repository.ts";
import { until } from "../support/sandbox.ts";
import { SECRET } from "./probes.ts";
import { IS_LINUX, processesWith } from "./project.ts";

/** A message `$ LINE` runs that line, and `own LINE` as the CLI's own. Any other gets the facts. */
const PLUGIN = `
function open(settings, host) {
  const [id, opened] = [settings.session?.id ?? crypto.randomUUID(), crypto.randomUUID()];
  return { usable: true, interrupt() {}, async *turn({ text }) {
    yield { type: "session", id };
    const [, line] = /^\\$ (.*)/m.exec(text) ?? [];
    const { sandbox, systemPrompt } = settings;
    const [, own] = /^own (.*)/m.exec(text) ?? [];
    if (own) {
      const child = host.spawn({ args: ["sh", "-c", own] });
      for await (const _ of child);
      return yield { type: "result", text: "exit " + (await child.finish()).code };
    }
    if (!line) {
      return yield { type: "result", text: JSON.stringify({ opened, systemPrompt, on: !!sandbox }) };
    }
    const shell = host.spawn({ args: [sandbox.shell, "-c", line] });
    const lines = [];
    for await (const { text } of shell) lines.push(text);
    yield { type: "result", text: [...lines, "exit " + (await shell.finish()).code].join("\\n") };
  } };
}
const once = (turn, host) => open(turn, host).turn(turn);
export default {
  apiVersion: 1, name: "shelly", command: "env", access: ["read", "edit", "full"], allow: true,
  launch: once, resume: once, live: { open }, observeModel: () => "none",
};`;

async function project(keys = "") {
  const box = await Repository.with(
    `_MEMBER_ alias=Coder provider=shelly ${keys}\n_MEMBER_ alias=Mate provider=mock\n`,
    { "sub/notes.txt": "notes\n" },
  );
  for (const name of ["mkdir", "seq"]) box.link(name);
  await box.ok(["plugin", "add", box.write("../shelly.ts", PLUGIN), "--yes"]);
  box.confine();
  await box.ok(["seed", "team.lmctl"]);
  const run = (line: string) => box.ok(["chat", "team.lmctl:Coder", `$ ${line}`]);
  const facts = async (env = {}) => JSON.parse(await box.ok(["chat", "Coder", "hi"], { env }));
  return Object.assign(box, { shell: run, facts });
}

const namesIn = (folder: string) => [...Deno.readDirSync(folder)].map(({ name }) => name).sort();

Deno.test("a member's shell gives a command's whole output and its exit code", async () => {
  await using box = await project();
  const lines = (await box.shell("seq 20000; echo 'é' >&2; exit 3")).split("\n");
  assert.deepEqual([lines.length, ...lines.slice(-3)], [20002, "20000", "é", "exit 3"]);
});

Deno.test("a member has a sandbox, and is told, unless it is at full or that is off", async () => {
  await using box = await project('allow="npm ci" unconfined="git push"');
  const { on, systemPrompt } = await box.facts();
  assert.ok(on);
  assert.match(systemPrompt, /sandbox.*set-up run again.*`npm ci` \(with.*`git push` \(outside/);
  const off = await box.facts({ LMCTL_SANDBOX: "false" });
  box.edit("team.lmctl", "provider=shelly", "provider=shelly access=full");
  await box.ok(["seed", "team.lmctl"]);
  for (const facts of [off, await box.facts()]) {
    assert.deepEqual([facts.on, /sandbox/.test(facts.systemPrompt)], [false, false]);
  }
});

Deno.test("a warm process is replaced when the policy changes", async () => {
  await using box = await project('allow="git commit"');
  box.write("team.lmctl", `${box.read("team.lmctl")}_MEMBER_ alias=Lead provider=shelly\n`);
  await box.ok(["seed", "team.lmctl"]);
  const chat = "lmctl chat Coder hi";
  const pause = "touch paused; until [ -e resumed ]; do sleep 0.1; done";
  const lead = box.ok(["chat", "Lead", `$ ${chat}; ${chat}; ${pause}; ${chat}`]);
  await until("it pauses", () => box.exists("paused"));
  // A new branch is one more file that Coder mustn't change.
  await box.git(["branch", "other"]);
  box.write("resumed", "");
  const [first, second, third] = (await lead).match(/"opened":"[^"]+"/g);
  assert.deepEqual([first === second, second === third], [true, false]);
});

Deno.test({
  name: "a chat doesn't wait for the probe, and a broken sandbox runs only what may leave it",
  ignore: !IS_LINUX,
  async fn() {
    await using box = await project('allow="touch allowed" unconfined="touch let-out"');
    Deno.removeSync(join(box.bin, "bwrap"));
    box.writeScript(join(box.bin, "bwrap"), `#!/bin/sh\necho >${box.path("probed")}\nexit 1\n`);
    await box.facts();
    assert.ok(!box.exists("probed"));
    for (const name of ["any", "allowed", "let-out && touch second"]) {
      assert.match(await box.shell(`touch ${name}`), /Cannot confine commands.*exit 126$/s);
    }
    assert.equal(await box.shell("touch let-out"), "exit 0");
    const made = ["any", "allowed", "second", "let-out"].filter((name) => box.exists(name));
    assert.deepEqual(made, ["let-out"]);
  },
});

Deno.test("a confined lmctl is its member, and never the operator", async () => {
  await using box = await project();
  assert.match(await box.shell("lmctl chat Mate '!ask Coder hi'"), /cycle detected/);
  assert.match(await box.shell("lmctl seed team.lmctl"), /only if your allow= names it\nexit 1/);
  const asOperator = `LMCTL_TURN= LMCTL_HOME=${box.lmctlHome} lmctl tail Mate`;
  assert.doesNotMatch(await box.shell(asOperator), /cycle detected/);
});

Deno.test("no team command reads a hidden file or runs a command for a confined lmctl", async () => {
  await using box = await project();
  const key = box.write(join(box.home, "keys/made-up.lmctl"), `_MEMBER_ ${SECRET}\n- ${SECRET}\n`);
  const outside = join(box.home, "outside");
  const calls = [
    ...["--attach", "--schema", "--prompt-file"].map((flag) => `chat Mate hi ${flag} ${key}`),
    ...[`chat ${key}:Lead hi`, `health ${key}`, `tail ${key}:Lead`],
    ...["--notify", "--check"].map((flag) => `chat Mate '!write x y' ${flag} 'touch ${outside}'`),
  ];
  const output = await box.shell(calls.map((call) => `lmctl ${call}`).join("; "));
  assert.doesNotMatch(output, new RegExp(SECRET));
  assert.ok(!box.exists(outside));
});

Deno.test("a member can't start a new teammate where it has put settings", async () => {
  await using box = await project();
  const line = "_MEMBER_ alias=New provider=mock sessiondir=sub";
  const hire = `echo '${line}' >new.lmctl; lmctl refresh new.lmctl:New`;
  const refusal = await box.shell(`echo {} >sub/.mcp.json; ${hire}`);
  assert.match(refusal, /isn't confirmed, and its folder has .*sub\/\.mcp\.json/);
  Deno.removeSync(box.path("sub/.mcp.json"));
  assert.match(await box.shell(hire), /exit 0$/);
});

Deno.test({
  name: "after SIGKILL a command is gone, and so is what the sandbox put in the folder",
  ignore: !IS_LINUX,
  async fn() {
    await using box = await project('allow="git commit"');
    const names = () => [namesIn(box.dir), namesIn(box.path(".git"))];
    const [before, word] = [names(), `sleeper-${crypto.randomUUID()}`];
    box.write("sub/wait.sh", `exec sh -c 'touch sub/started; while sleep 1; do :; done' ${word}`);
    const chat = box.start(["chat", "Coder", "$ sh sub/wait.sh"]);
    await until("it runs", () => box.exists("sub/started"));
    assert.ok(box.exists(".mcp.json"));
    assert.doesNotMatch(await box.git(["status", "--porcelain"]), /^\?\? (\.|opencode)/m);
    await chat.end("SIGKILL");
    await until("it is gone", async () => (await processesWith(word)).length === 0);
    await until("the folder is as it was", () => String(names()) === String(before));
  },
});

Deno.test("a member can add a workflow beside the settings that it can't make", async () => {
  await using box = await project();
  await box.shell("mkdir -p .github/workflows; touch .github/workflows/ci.yml .github/hooks/x");
  assert.deepEqual(namesIn(box.path(".github")), ["workflows"]);
  assert.equal(Deno.statSync(box.path(".github")).mode & 0o1000, 0);
});

Deno.test("git outside the sandbox runs no filter of a repository that a member nests", async () => {
  await using box = await project('allow="git commit" unconfined="git status"');
  const ran = join(box.home, "ran");
  const nest = [
    "git init -q inner; cd inner; echo a >f; echo '* filter=g' >.gitattributes; git add .",
    "git -c user.name=A -c user.email=a@example.com commit -qm a",
    `git config filter.g.clean 'echo >${ran}; cat'; echo b >f; cd ..`,
    "git config -f .gitmodules submodule.inner.path inner",
    "git config -f .gitmodules submodule.inner.ignore none; git add inner .gitmodules",
  ];
  assert.match(await box.shell(nest.join("; ")), /exit 0$/);
  const own = "own git status && git diff HEAD && git add -An && git ls-remote .";
  assert.equal(await box.ok(["chat", "Coder", own]), "exit 0");
  assert.match(await box.shell("git status"), /inner.*exit 0$/s);
  assert.ok(!box.exists(ran));
  // The user's own git has no such guard, which shows that the filter would have run.
  await box.git(["status"]);
  assert.ok(box.exists(ran));
});

Deno.test("unconfined git push goes to a folder only if a remote of the user's is one", async () => {
  await using box = await project('unconfined="git push"');
  const ran = join(box.home, "ran");
  await box.git(["remote", "add", "origin", "https://example.invalid/made-up.git"]);
  const refusal = await box.shell(`git push --receive-pack='echo >${ran}' . HEAD:refs/heads/b`);
  assert.match(refusal, /transport 'file' not allowed/);
  assert.ok(!box.exists(ran));
  await box.git(["init", "--bare", "../remote.git"]);
  await box.git(["remote", "set-url", "origin", "../remote.git"]);
  assert.match(await box.shell("git push origin HEAD"), /new branch.*exit 0$/s);
});

Deno.test("a file of the project that git's config includes is read-only too", async () => {
  await using box = await project();
  box.write("shared.gitconfig", "[alias]\n");
  await box.git(["config", "include.path", "../shared.gitconfig"]);
  assert.doesNotMatch(await box.shell("echo '[filter]' >>shared.gitconfig"), /exit 0$/);
  assert.equal(box.read("shared.gitconfig"), "[alias]\n");
});

Deno.test("in your own checkout, a member and its check get only the secrets that its line names", async () => {
  await using box = await project("copy=copied.env expose=exposed.env");
  const files = [".env", "sub/.env.local", "copied.env", "exposed.env", ".env.example"];
  for (const name of files) box.write(name, `API_KEY=made-up-7fq2-in-${name.replace("/", "-")}\n`);
  box.write("plain.env", "PORT=8080\n");
  await box.git(["remote", "add", "origin", "https://me:made-up-password@example.com/a.git"]);
  const line = `cat ${files.join(" ")} plain.env .git/config`;
  const seen = (output: string) => output.match(/(?<=made-up-(7fq2-in-)?)(?!7fq2)\S+|8080/g);
  const open = ["copied.env", "exposed.env", ".env.example", "8080"];
  assert.deepEqual(seen(await box.shell(line)), open);
  await box.shell("mv sub moved; mv .env moved.txt; ln .env linked.txt");
  assert.equal(seen(await box.shell("cat moved/.env.local moved.txt linked.txt")), null);
  assert.deepEqual(["sub/.env.local", ".env"].filter((name) => !box.exists(name)), []);
  assert.match(await box.shell("git log --oneline && git status --short"), /Commit[^]*exit 0$/);
  const check = ["--check", `${line}; false`, "--rounds", "1"];
  const failure = await box.fails(["chat", "Coder", "$ true", ...check]);
  assert.deepEqual([...new Set(seen(failure))], open);
  assert.match(failure, /found .*\.env.* empty.*expose=/);
});

Deno.test("a set-up that an agent may have changed gets no token from a registry's address", async () => {
  await using box = await project('setup="sh setup.sh"');
  const registry =
    "https://npm.example.com/MadeUp4Token7InThePath/0a1b2c3d-0000-4000-8000-abcdef123456/";
  box.write(join(box.home, ".npmrc"), `registry=${registry}\n`);
  const output = await box.shell("echo 'cat ~/.npmrc' >setup.sh; lmctl run --setup");
  assert.match(output, /npm.example.com\/withheld\/0a1b2c3d-/);
});
