import assert from "node:assert/strict";
import { StandIn } from "../support/stand_in.ts";
import { commitAll, folderOf, repository } from "./repository.ts";

const member = (keys: string, provider = "mock") =>
  `_MEMBER_ alias=Ann provider=${provider} worktree=yes ${keys}\n`;

Deno.test("set-up runs once, after the copies, and what it made is never merged", async () => {
  await using box = await repository();
  box.write(".worktreeinclude", "\uFEFF# secrets\r\n*.key\r\nnotes.txt\r\n");
  box.write(".git/info/exclude", "*.key\n");
  box.write("lock.txt", "locked\n");
  await commitAll(box, "more");
  for (const name of [".env", "src/a.key", "notes.txt", "local.json", "node_modules/dep/b.key"]) {
    box.write(name, `${name}\n`);
  }
  const setup = "cat .env >> made.txt; echo changed > lock.txt; echo changed > app.txt";
  await box.seed("team.lmctl", member(`copy=".env,local.json" setup="${setup}"`));
  await box.ok(["refresh", "Ann"]);
  const cwd = folderOf(box, "Ann");
  assert.equal(box.read(`${cwd}/made.txt`), ".env\n");
  assert.deepEqual(
    ["src/a.key", "local.json", "notes.txt", "node_modules"].map((f) => box.exists(`${cwd}/${f}`)),
    [true, true, false, false],
  );
  assert.deepEqual((await box.json(["diff", "Ann"])).files, []);

  await box.ok(["chat", "Ann", "!write app.txt from Ann"]);
  await commitAll(box, "everything", cwd);
  const { leftOut } = await box.json(["merge", "Ann"]);
  assert.deepEqual(leftOut, ["local.json", "lock.txt", "made.txt"]);
  assert.equal(await box.git(["log", "--format=", "--name-only", "HEAD~.."]), "app.txt");
  assert.equal(await box.git(["rev-list", "--count", "HEAD"]), "3");

  // Once the project has a file of that name, it is a file like any other.
  box.write("made.txt", "the project's\n");
  await box.git(["add", "made.txt"]);
  await box.git(["commit", "-qm", "made"]);
  await box.ok(["sync", "Ann"]);
  await box.ok(["chat", "Ann", "!write made.txt from Ann"]);
  assert.deepEqual((await box.json(["diff", "Ann"])).files, ["made.txt"]);
});

Deno.test("a failed set-up is reported as that before any turn, and is tried again", async () => {
  await using box = await repository();
  const cli = new StandIn(box);
  box.env.API_TOKEN = "a-long-secret-value";
  const ready = `${box.root}/ready`;
  const setup = `echo > half.txt; echo no $API_TOKEN >&2; test -f ${ready}`;
  box.write("team.lmctl", member(`setup="${setup}"`, "claude"));
  const error = await box.fails(["seed"]);
  assert.match(error, /Set-up failed in .* exited with 1\s+no \[API_TOKEN\]/);
  assert.deepEqual(cli.calls(), []);
  box.write(ready, "");
  await box.ok(["seed"]);
  const { files, leftOut } = await box.json(["diff", "Ann"]);
  assert.deepEqual([files, leftOut], [[], ["half.txt"]]);
});

Deno.test("a command gets no stdin, leaves no process, and can't act as the operator", async () => {
  await using box = await repository();
  const lmctl = `lmctl seed ${box.path("team.lmctl")}`;
  const steps = [
    "cat > input.txt",
    "sleep 1000 & echo $! > pid.txt",
    `${lmctl} 2> refusal.txt`,
    "lmctl status && echo > looked.txt",
    `LMCTL_HOME=${box.root}/other lmctl seed missing.lmctl 2> own.txt; true`,
  ];
  await box.seed("team.lmctl", member(`setup="${steps.join("; ")}"`));
  const made = (name: string) => box.read(`${folderOf(box, "Ann")}/${name}.txt`);
  assert.deepEqual([made("input"), made("looked")], ["", "\n"]);
  assert.match(made("refusal"), /lmctl can only look/);
  assert.match(made("own"), /no teamfile/);
  const listed = await box.spawn(`${box.bin}/ps`, ["-o", "stat=", "-p", made("pid").trim()]).done;
  assert.match(listed.stdout.trim(), /^(Z.*)?$/);
});

Deno.test("a failed set-up shows both ends of a long output", async () => {
  await using box = await repository();
  const manual = Array.from({ length: 60 }, (_, line) => `echo manual ${line}`).join("; ");
  box.write("team.lmctl", member(`setup="echo no lock; ${manual}; exit 1"`));
  const error = await box.fails(["seed"]);
  assert.match(error, /\nno lock\n[^]*\n…\n[^]*\nmanual 59\n/);
  assert.doesNotMatch(error, /\nmanual 30\n/);
});

Deno.test("a copied file that a member committed and then untracked stays out of history", async () => {
  await using box = await repository();
  box.write(".env", "MODE=local\n");
  await box.seed("team.lmctl", member("copy=.env"));
  const cwd = folderOf(box, "Ann");
  await box.git(["add", "-f", ".env"], { cwd });
  await commitAll(box, "by mistake", cwd);
  await box.git(["rm", "-q", "--cached", ".env"], { cwd });
  box.write(`${cwd}/app.txt`, "from Ann\n");
  await commitAll(box, "put right", cwd);
  await box.ok(["merge", "Ann"]);
  assert.equal(await box.git(["log", "--format=", "--name-only", "HEAD~.."]), "app.txt");
  assert.equal(await box.git(["log", "--format=%s", "--", ".env"]), "");
});
