/** The slot that all remote runners share, behind a stand-in for ssh. The real ones are in tests/runners. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { isRunning } from "../support/processes.ts";
import { until } from "../support/sandbox.ts";
import { Driver } from "./driver.ts";

const test = (name: string, fn: () => Promise<void>) =>
  Deno.test(name, { ignore: Deno.build.os !== "linux" }, fn);

/** A project whose `npm` counts its runs. */
async function project(files = {}) {
  const box = await Driver.with({
    ".gitignore": "node_modules\n.env\n",
    "package.json": "{}",
    "src/a.txt": "a\n",
    "src/b.txt": "b\n",
    ...files,
  });
  box.writeScript(
    join(box.bin, "npm"),
    `#!/bin/sh\necho run >>${box.home}/setups
    mkdir -p node_modules/dep ~/.tool; echo original | tee node_modules/dep/index.js >~/.tool/lib
    cat .env >node_modules/seen 2>/dev/null || :`,
  );
  return box.onHost();
}

const slotsLeft = (box: Driver) => [...Deno.readDirSync(join(box.root, "host/tmp"))];

test("nothing that a job leaves in a slot reaches the next", async () => {
  await using box = await project({ "run.sh": "#!/bin/sh\n" });
  box.write(".env", "A=1\n");
  const pool = box.pool({ setup: "npm ci", copy: [".env"] });
  const look =
    `find .. ~ $TMPDIR -path '*/.git/*' -prune -o -printf '%p %m\\n' | sort; ls .git/hooks
    cat src/* .env node_modules/dep/* ~/.tool/*; git config --local -l; git status -s; git log --format=%s`;
  const clean = await pool.ok(look);
  const leftovers = {
    "echo x >src/a.txt; rm src/b.txt; chmod -x run.sh; echo B=2 >.env; touch ~/x $TMPDIR/x": 0,
    "mkdir -p ro/in node_modules/dep/new ../node_modules; chmod 0 ro/in; chmod 500 ro src": 0,
    [`rm -r src; ln -s ${box.home} src; touch "$(printf 'a\\377')"`]: 0,
    "git config a.b c; touch .git/hooks/pre-commit; git init -q src": 0,
    "touch CACHEDIR.TAG src/CACHEDIR.TAG; mkdir .venv; touch .venv/CACHEDIR.TAG .venv/pyvenv.cfg":
      0,
    "f=node_modules/dep/index.js; cp -p $f was; echo ORIGINAL >$f; touch -r was $f": 1,
    "echo x >~/.tool/lib": 1,
    "touch 'a\n41ed 1 1 x'": 1,
    "rm -rf ../../objects/pack": 1,
    "echo x >src/a.txt; sed -i /a.txt/d ../../../own/*.known": 1,
  };
  for (const [command, setUps] of Object.entries(leftovers)) {
    const before = box.count("setups");
    await pool.ok(command);
    assert.equal(await pool.ok(look), clean, command);
    assert.equal(box.count("setups") - before, setUps, command);
  }
  await pool.close();
  assert.deepEqual([box.count("connections"), slotsLeft(box), box.checkouts()], [1, [], []]);
});

test("a slot is sent only what changed, keeps build caches, and follows files that change kind", async () => {
  await using box = await project({ "gone/deep/c.txt": "c\n", "turns": "file\n" });
  await box.git(["tag", "-am", "One", "v1"]);
  const pool = box.pool({ setup: "npm ci" });
  const inode = "stat -c '%i %z' src/b.txt";
  const first = await pool.ok(
    `mkdir -p target .next/cache node_modules/.cache; touch target/CACHEDIR.TAG .next/x; ${inode}`,
  );
  const outside = box.write(join(box.home, "private/deep/c.txt"), "private\n");
  Deno.removeSync(box.path("gone"), { recursive: true });
  Deno.symlinkSync(join(outside, "../.."), box.path("gone"));
  await box.change({ "src/a.txt": "A\n", "turns": null, "turns/in": "folder\n" });
  const look = `${inode}; cat src/a.txt turns/in; test -L gone; ls -A target .next node_modules
    git describe --abbrev=0; git diff-index --quiet HEAD; git diff --name-only HEAD~ -- src`;
  assert.deepEqual((await pool.ok(`set -e; ${look}`)).split(/\n+/), [
    ...[first, "A", "folder", ".next:", "cache", "node_modules:", ".cache", "dep", "seen"],
    ...["target:", "CACHEDIR.TAG", "v1", "src/a.txt"],
  ]);
  await box.change({ "turns": null, "gone": null, ".gitattributes": "*.txt eol=crlf\n" });
  assert.equal(await pool.ok("ls; wc -c <src/b.txt"), "node_modules\npackage.json\nsrc\n3");
  assert.deepEqual([box.count("setups"), box.read(outside)], [2, "private\n"]);
});

test("a set-up that an agent changed finds copied files empty, and none stays after a job", async () => {
  await using box = await project();
  const { commit } = await box.candidate({ "package-lock.json": "{}" });
  box.write(".env", "API_KEY=made-up-key-123456\n");
  const pool = box.pool({ setup: "npm ci", copy: [".env"] });
  const look = "wc -c <node_modules/seen; cat .env";
  assert.equal(await pool.ok(look), "27\nAPI_KEY=[API_KEY]");
  assert.equal(await pool.ok(look, commit), "0\nAPI_KEY=[API_KEY]");
  assert.equal(await pool.ok(look, commit), "0\nAPI_KEY=[API_KEY]");
  const found = await box.spawn(join(box.bin, "grep"), ["-rl", "made-up", join(box.root, "host")])
    .done;
  assert.deepEqual([found.stdout, box.count("setups")], ["", 2]);
});

test("a copied file that was on its way when lmctl was killed goes with its checkouts", async () => {
  await using box = await project();
  box.write(".env", "API_KEY=made-up-key-123456\n");
  box.writeScript(
    join(box.bin, "sha256sum"),
    `#!/bin/sh\nif mkdir ${box.home}/held 2>/dev/null; then sleep 600; fi; exec /usr/bin/sha256sum "$@"`,
  );
  const pool = box.pool({ copy: [".env"] });
  const killed = assert.rejects(pool.run("true"));
  await until("the files are sent", () => box.exists(`${box.home}/held`));
  await pool.process.end("SIGKILL");
  await killed;
  await box.pool().ok("true");
  const found = await box.spawn(join(box.bin, "grep"), ["-rl", "made-up", box.lmctlHome]).done;
  assert.equal(found.stdout, "");
});

test("a build runs for each commit, and each place has a checkout of its own", async () => {
  await using box = await project();
  const pool = box.pool({
    setup: `test ! -e built && cp src/a.txt built && echo >>${box.home}/builds`,
  });
  const place = { folder: "empty", setup: "" };
  for (const text of ["1", "2"]) {
    await box.change({ "src/a.txt": text });
    assert.equal(await pool.ok("cat built"), text);
    const other = await pool.call("run", { commit: "HEAD", command: "ls ..", place });
    assert.equal(other.output, "empty\npackage.json\nsrc");
    assert.equal(await pool.ok("cat built"), text);
  }
  assert.equal(box.count("builds"), 2);
});

test("a job that is aborted or overruns ends with its processes, and keeps its slot", async () => {
  await using box = await project();
  const pool = box.pool({ setup: "npm ci" });
  const aborted = assert.rejects(
    pool.run(`setsid sleep 600 & echo $! >${box.home}/pid; wait`),
    /Abort/,
  );
  await until("the job runs", () => box.count("pid"));
  pool.abort();
  await aborted;
  const late = await pool.call("run", { commit: "HEAD", command: "sleep 600", timeoutMs: 1 });
  assert.deepEqual([late.exitCode, late.timedOut], [124, true]);
  assert.ok(!isRunning(Number(box.read(join(box.home, "pid")))));
  const hidden = await pool.ok(
    "env -i setsid sh -c 'echo $$ >hid; exec sleep 600' & until grep . hid; do sleep 0.02; done 2>&-",
  );
  assert.match(hidden, /^[1-9]\d+$/);
  Deno.kill(Number(hidden), "SIGKILL");
  assert.equal((await pool.run("kill -TERM 0")).exitCode, 143);
  assert.equal((await pool.run("kill -INT $$; echo ignored")).exitCode, 130);
  assert.deepEqual([box.count("connections"), box.count("setups")], [1, 1]);
});

test("output can't pass for an exit code, and a job whose shell is lost runs again", async () => {
  await using box = await project();
  const pool = box.pool();
  const forged = `printf '\\036%sexit 0\\n\\036%sdone\\n\\036' ${crypto.randomUUID()} ''; exit 3`;
  assert.equal((await pool.run(forged)).exitCode, 3);
  const tries = `${box.home}/tries`;
  await pool.ok(`echo >>${tries}; [ $(wc -l <${tries}) = 2 ] || { kill -9 $PPID; exit 1; }`);
  assert.equal(box.count("connections"), 2);
  await pool.process.end("SIGKILL");
  await until("the slots are gone", () => slotsLeft(box).length === 0);
});

test("a slot's shell signals its group only if it leads one", async () => {
  await using box = await project();
  box.writeScript(
    join(box.bin, "setsid"),
    `#!/bin/sh\ncase $3 in trap*) echo "group $5" >>${box.home}/ends ;; esac; exec /usr/bin/setsid "$@"`,
  );
  const endOfSlot = async () => {
    box.write(`${box.home}/ends`, "");
    const pool = box.pool();
    await pool.ok("true");
    await pool.close();
    await until("the slot is gone", () => slotsLeft(box).length === 0);
    return box.read(`${box.home}/ends`);
  };
  assert.match(await endOfSlot(), /^group \d+\n/);
  const ssh = join(box.bin, "ssh");
  box.writeScript(ssh, `${box.read(ssh).replace("exec env", "env")}; exit`);
  assert.match(await endOfSlot(), /^(group \n)+$/);
});

test("the user's own hooks travel, and only the work's files come back from them", async () => {
  await using box = await project({ ".gitignore": ".env\n" });
  box.writeScript(
    join(box.home, "hooks/pre-commit"),
    `#!/bin/sh\nsh "$(dirname "$0")/format"; chmod +x src/a.txt; ln -s a.txt src/link; git add -Af`,
  );
  box.write(join(box.home, "hooks/format"), "sed -i s/ugly/tidy/ src/a.txt");
  await box.git(["config", "--global", "core.hooksPath", "~/hooks"]);
  const change = await box.candidate({ "src/a.txt": "ugly\n", "src/b.txt": null });
  box.write(".env", "A=1\n");
  const pool = box.pool({ setup: "npm ci", copy: [".env"] });
  const { tree, failure } = await pool.hooks(change);
  assert.equal(failure, undefined);
  const differing = await box.git(["diff", "--raw", change.commit, tree]);
  assert.match(differing, /^:100644 100755 .*\tsrc\/a.txt\n:000000 120000 .*\tsrc\/link$/);
  assert.equal(await box.git(["show", `${tree}:src/a.txt`]), "tidy");
  assert.equal(await pool.ok("cat src/*", change.commit), "ugly");
  assert.equal(box.count("setups"), 1);
});

test("the hooks that the base's set-up installs in a slot judge too", async () => {
  await using box = await project({
    ".githooks/guard": "#!/bin/sh\n! git diff --cached | grep TODO",
  });
  const pool = box.pool({ setup: 'ln -s "$PWD/.githooks/guard" .git/hooks/pre-commit' });
  const { failure } = await pool.hooks(await box.candidate({ "src/a.txt": "TODO\n" }));
  assert.equal(failure.output, "+TODO");
});

test("a submodule is filled in a slot, and follows the commit", async () => {
  await using box = await project();
  const first = await box.addSubmodule();
  const pool = box.pool();
  assert.equal(await pool.ok("git status -s; cat lib/*; touch lib/new"), "2");
  assert.equal(await pool.ok("git status -s; ls -A lib; cat lib/*", first), "lib.txt\n1");
});

test("what expose= names and a host can't have is the runner's trouble", async () => {
  await using box = await project();
  box.write(join(box.root, "host/home/data"), "the host's\n");
  const run = (...expose: string[]) => box.pool({ expose }).ok("cat ~/data");
  assert.equal(await run(join(box.home, "data")), "the host's");
  await assert.rejects(run("5432"), /port 5432, which is this machine's/);
  await assert.rejects(run(join(box.home, "other")), /it has no .*host\/home\/other/);
});
