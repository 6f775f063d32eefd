import assert from "node:assert/strict";
import { StandIn } from "../support/stand_in.ts";
import { ANN, commitAll, folderOf, repository } from "./repository.ts";

Deno.test("sync brings the user's commits in, and uncommitted work stays uncommitted", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", ANN);
  const cwd = folderOf(box, "Ann");
  await box.ok(["chat", "Ann", "!write done.txt done"]);
  await commitAll(box, "done", cwd);
  await box.ok(["chat", "Ann", "!write app.txt draft\n!write new.txt draft"]);
  await box.git(["mv", "src", "lib"]);
  await commitAll(box, "move");
  assert.equal((await box.json(["health"])).members[0].commitsBehind, 1);
  assert.match(await box.ok(["health"]), /Ann: its worktree is 1 commit behind: `lmctl sync/);
  // A git that was killed leaves this.
  box.write(await box.git(["rev-parse", "--git-path", "index.lock"], { cwd }), "");

  assert.equal(await box.ok(["sync", "Ann"]), "Brought 1 commit from main into lmctl/team/Ann");
  assert.equal(await box.git(["status", "--porcelain"], { cwd }), " M app.txt\n?? new.txt");
  assert.deepEqual([box.exists(`${cwd}/src`), box.read(`${cwd}/lib/keep.txt`)], [false, "keep\n"]);
  assert.deepEqual((await box.json(["diff", "Ann"])).files, ["app.txt", "done.txt", "new.txt"]);
  assert.equal(await box.ok(["sync", "Ann"]), "lmctl/team/Ann already has all of main");
});

Deno.test("a member is told of a sync's conflicts, and resolves them by editing alone", async () => {
  await using box = await repository();
  const cli = new StandIn(box);
  await box.seed("team.lmctl", "_MEMBER_ alias=Ann provider=claude worktree=yes\n");
  const cwd = folderOf(box, "Ann");
  for (const name of ["app.txt", "src/keep.txt"]) box.write(`${cwd}/${name}`, "Ann\n");
  await commitAll(box, "Ann", cwd);
  box.write("app.txt", "mine\n");
  Deno.removeSync(box.path("src/keep.txt"));
  await commitAll(box, "mine");
  for (const _ of ["first", "again"]) {
    assert.deepEqual((await box.json(["sync", "Ann"])).conflicts, ["app.txt", "src/keep.txt"]);
  }
  assert.match(box.read(`${cwd}/app.txt`), /^<{7} .*\nAnn\n={7}\nmine\n>{7} /);
  assert.match(await box.fails(["merge", "Ann"]), /aren't resolved yet, in app\.txt/);

  await box.ok(["chat", "Ann", "go on"]);
  assert.match(
    cli.calls().at(-1)!.prompt,
    /conflict markers[^]*app\.txt[^]*no markers[^]*keep\.txt/,
  );
  box.write(`${cwd}/app.txt`, "both\n");
  await box.ok(["chat", "Ann", "go on"]);
  assert.doesNotMatch(cli.calls().at(-1)!.prompt, /conflict/);
  await box.ok(["merge", "Ann"]);
  assert.equal(box.read("app.txt"), "both\n");
  assert.equal(await box.git(["log", "--format=%s", "-G^<<<<<<<"]), "");
});

Deno.test("merge refuses a conflict without markers that nobody has looked at", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", ANN);
  box.write(`${folderOf(box, "Ann")}/logo.png`, "Ann\0");
  box.write("logo.png", "mine\0");
  await commitAll(box, "mine");
  assert.deepEqual((await box.json(["sync", "Ann"])).conflicts, ["logo.png"]);
  assert.match(await box.fails(["merge", "Ann"]), /aren't resolved yet, in logo\.png/);
  assert.equal(box.read("logo.png"), "mine\0");
  await box.ok(["chat", "Ann", "Keep yours"]);
  await box.ok(["merge", "Ann"]);
  assert.equal(box.read("logo.png"), "Ann\0");
});

Deno.test("a sync that was cut short is finished, and keeps what was edited since", async () => {
  await using box = await repository();
  await box.seed("team.lmctl", ANN);
  const cwd = folderOf(box, "Ann");
  box.write("app.txt", "mine\n");
  box.write("more.txt", "mine\n");
  await commitAll(box, "mine");
  // This git fails when the files have changed, but the branch hasn't moved.
  const real = Deno.realPathSync(`${box.bin}/git`);
  const script = `#!/bin/sh\ncase "$*" in *" --reset -i "*) exit 1;; esac\nexec ${real} "$@"\n`;
  box.writeScript(`${box.root}/failing/git`, script);
  await box.fails(["sync", "Ann"], { env: { PATH: `${box.root}/failing:${box.bin}` } });
  assert.equal(box.read(`${cwd}/app.txt`), "mine\n");
  Deno.removeSync(`${cwd}/more.txt`);
  box.write(`${cwd}/src/keep.txt`, "since\n");

  assert.deepEqual((await box.json(["sync", "Ann"])).conflicts, []);
  assert.equal(await box.git(["status", "--porcelain"], { cwd }), " M src/keep.txt");
  assert.equal(box.read(`${cwd}/more.txt`), "mine\n");
});

Deno.test({
  name: "files whose names aren't UTF-8 are synced and merged",
  // Its disks refuse such names.
  ignore: Deno.build.os === "darwin",
}, async () => {
  await using box = await repository();
  await box.seed("team.lmctl", ANN);
  const cwd = folderOf(box, "Ann");
  const sh = (script: string, cwd?: string) =>
    box.spawn(`${box.bin}/sh`, ["-c", script], { cwd }).done;
  await sh(String.raw`echo mine > "$(printf 'x\351')"`);
  await commitAll(box, "mine");
  await sh(String.raw`echo Ann > "$(printf 'y\351')"`, cwd);
  await box.ok(["sync", "Ann"]);
  await box.ok(["merge", "Ann"]);
  for (const folder of [cwd, box.dir]) {
    assert.equal((await sh("cat x* y*", folder)).stdout, "mine\nAnn\n");
  }
});
