/** What every kind of runner must do. Each kind's test file calls this with its rig. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { IMAGE, IMAGE_WITHOUT_TAR, MISSING_IMAGE } from "./support/images.ts";
import { allProcesses, LANDED, Project } from "./support/project.ts";
import { lines, type Rig } from "./support/rig.ts";

const CHECK = 'check="sh check.sh"';

/** Declares the tests, and gives the function that declares one more on the same rig. */
export function conformance<Kind extends Rig>(name: string, start: () => Promise<Kind>) {
  let rig: Kind;
  Deno.test.beforeAll(async () => void (rig = await start()));
  Deno.test.afterAll(() => rig?.[Symbol.asyncDispose]());

  /** Every test also shows that nothing is left there once lmctl has ended. */
  function test(behaviour: string, body: (box: Project, rig: Kind) => Promise<void>) {
    Deno.test(`${name}: ${behaviour}`, async () => {
      await using box = await Project.on(rig);
      await body(box, rig);
      await box.assertNothingLeft();
    });
  }

  test("a check runs there, on the commit's files as they are", async (box) => {
    box.writeScript("run me", "#!/bin/sh\nwhereami\n");
    Deno.symlinkSync("run me", box.path("link"));
    box.write("bytes", Uint8Array.from({ length: 256 }, (_, n) => n));
    const odd = `sub/-it's "é" $HOME\n${"long".repeat(40)}`;
    await box.prepare(CHECK, {
      [odd]: "odd\n",
      "check.sh": `./link; readlink link; cat sub/*; wc -c <bytes; cat; ls -d un* 2>/dev/null
        git rev-parse HEAD; git status --short; echo "it's \\"quoted\\"" >&2`,
    });
    box.write("uncommitted", "");
    const commit = await box.git(["rev-parse", "HEAD"]);
    assert.deepEqual(lines(await box.passes()), [
      rig.kind,
      "run me",
      "odd",
      "256",
      commit,
      `it's "quoted"`,
    ]);
  });

  test("an exit code is the command's own, even one that a client uses for its trouble", async (box) => {
    const commands = ["exit 125", "exit 255", "exit 137", "no-such-program", "exit 3", "true"];
    await box.prepare(commands.map((command) => `check="${command}"`));
    const { checks, errorKind } = await box.check();
    assert.equal(errorKind, "check_failed");
    assert.deepEqual(checks.map(({ exitCode }) => exitCode), [125, 255, 137, 127, 3, 0]);
  });

  test("work that a check refuses with 255 doesn't land, and the next task does", async (box) => {
    await box.prepare(`${CHECK} rounds=1`, { "check.sh": "[ ! -e bad.txt ] || exit 255" });
    await box.addTasks({ bad: "!write bad.txt x", good: "!write good.txt x" });
    await box.startRun().done;
    assert.deepEqual(await box.states(), { bad: "failed check_failed", good: "landed" });
  });

  test("set-up is kept between jobs, and runs again for a changed lock file", async (box) => {
    // One host, so that every job has the same slot.
    if (rig.table) box.configure(`${rig.table.replace(', "build2"', "")}\nslots = 1`);
    await box.prepare(`${CHECK} setup="npm ci"`, {
      ".gitignore": "node_modules\n",
      "package.json": "{}",
      "package-lock.json": "1\n",
      "check.sh": 'echo "installed $(cat node_modules/lock) $(cat node_modules/stamp)"',
    });
    const tasks = { a: "!write a.txt a", b: "!write b.txt b", c: "!write package-lock.json 2" };
    await box.addTasks({ ...tasks, d: "!write d.txt d" }, { inOrder: true });
    await box.assertAllLand(box.startRun("--parallel", "1"));
    const installs: string[] = [];
    for (const id of "abcd") {
      installs.push((await box.ok(["task", "show", id, "--log"])).match(/^installed (.*)/m)![1]);
    }
    assert.deepEqual(installs.map((install) => install[0]), [..."1122"]);
    assert.deepEqual(installs, [installs[0], installs[0], installs[2], installs[2]]);
  });

  test("a set-up that fails is reported with its output, and the check doesn't run", async (box) => {
    await box.prepare('check="echo checked" setup="whereami; exit 125"');
    const { check } = await box.check();
    assert.deepEqual(check, { command: "whereami; exit 125", exitCode: 125, output: rig.kind });
  });

  test("each job gets a clean checkout, whatever the one before it left", async (box) => {
    await box.prepare(CHECK, {
      "kept.txt": "kept\n",
      "gone.txt": "gone\n",
      ".gitignore": "ignored\n",
      "check.sh": `set -e
        for path in new ignored locked ../beside "$HOME/new" /tmp/new; do
          [ ! -e "$path" ] || { echo "$path was left"; exit 1; }
        done
        [ "$(cat kept.txt gone.txt | tr -d '\\n')" = keptgone ]
        if grep -qs '${box.mark}[-]' /proc/[0-9]*/cmdline; then echo a process was left; exit 1; fi
        touch new ignored "$HOME/new" /tmp/new; touch ../beside 2>/dev/null || :
        mkdir -p locked/in; chmod 0 locked; echo changed >kept.txt; rm gone.txt
        setsid ${box.hold()} >/dev/null 2>&1 &`,
    });
    await box.addIndependentTasks(4);
    await box.assertAllLand(box.startRun());
  });

  test("a copied file and an exposed variable arrive, and show nowhere else", async (box) => {
    const [copied, exposed] = ["copied", "exposed"].map((word) => `${word}-${crypto.randomUUID()}`);
    box.env.API_TOKEN = `${exposed} it's "odd" $HOME`;
    await box.prepare(`${CHECK} copy=".env" expose="$API_TOKEN"`, {
      ".gitignore": ".env\n",
      "check.sh": `cat .env; echo "token $API_TOKEN"; echo "length \${#API_TOKEN}"; wc -c <.env
        ${box.hold()} 2>/dev/null; :`,
    });
    const file = `PASSWORD=${copied}\n`;
    box.write(".env", file);
    const run = box.start(["check", "--json"]);
    const [{ pid }] = await box.untilHeld(run);
    const seen = { processes: await allProcesses(), records: await rig.records() };
    Deno.kill(pid, "SIGKILL");
    const { code, stdout, stderr } = await run.done;
    assert.equal(code, 0, String(run));
    const { check, log } = JSON.parse(stdout);
    assert.match(
      check.output,
      new RegExp(`^length ${box.env.API_TOKEN.length}\n${file.length}$`, "m"),
    );
    await box.assertNothingLeft();
    assert.equal(box.calls().length > 0, rig.kind !== "local");
    const texts = { ...seen, calls: box.calls().join("\n"), stdout, stderr, log: box.read(log) };
    for (const secret of [copied, exposed]) {
      assert.deepEqual(Object.keys(texts).filter((key) => texts[key].includes(secret)), [], secret);
      assert.deepEqual(await rig.filesWith(secret), []);
      const here = box.spawn(join(box.bin, "grep"), ["-rlF", secret, box.home]);
      assert.equal((await here.done).stdout, "");
    }
  });

  test("hooks run there: one reformats, one edits the message, and one refuses", async (box) => {
    await box.prepare(`${CHECK} rounds=1`, { "check.sh": "! grep -s ugly a.txt" });
    box.writeScript(
      ".git/hooks/pre-commit",
      `#!/bin/sh
      if git diff --cached | grep TODO; then exit 255; fi
      for file in $(git diff --cached --name-only); do sed -i "s/ugly/tidy $(whereami)/" "$file"; done`,
    );
    box.writeScript(".git/hooks/commit-msg", '#!/bin/sh\necho "Seen-on: $(whereami)" >>"$1"\n');
    await box.addTasks({ a: "!write a.txt ugly", b: "!write b.txt TODO" });
    const run = box.startRun();
    await run.done;
    assert.deepEqual(await box.states(), { a: "landed", b: "failed check_failed" }, String(run));
    assert.equal(await box.git(["show", `${LANDED}:a.txt`]), `tidy ${rig.kind}`);
    assert.match(await box.git(["log", "-1", LANDED]), new RegExp(`Seen-on: ${rig.kind}`));
    assert.match(await box.ok(["task", "show", "b"]), /\+TODO/);
  });

  test("a check that overruns is ended with all that it started, and its output is kept", async (box) => {
    await box.prepare([`${CHECK} check_timeout=2s`, "check=true"], {
      "check.sh": `trap "" TERM; echo begun; setsid ${box.hold()} & ${box.hold()}`,
    });
    const result = await box.check();
    assert.equal(result.errorKind, "check_failed");
    assert.match(JSON.stringify(result), /2s/);
    assert.match(result.checks[0].output, /^begun/);
    assert.deepEqual(result.checks.map(({ status }) => status), ["error", "ok"]);
  });

  test("of 100 MB of output, both ends are kept, and the exit code after it", async (box) => {
    await box.prepare(CHECK, {
      "check.sh": `echo first; yes ${"x".repeat(99)} | head -c 100000000
        printf '\\0\\377\\nlast'; exit 3`,
    });
    const { check, log } = await box.check();
    assert.equal(check.exitCode, 3);
    assert.match(check.output, /last$/);
    const text = box.read(log);
    assert.ok(text.startsWith("first\nxxx") && text.trimEnd().endsWith("last"));
    assert.ok(text.length > 9e6 && text.length < 11e6, `the log has ${text.length} characters`);
  });

  test("a check is confined", async (box) => {
    box.env.UNEXPOSED = "made up";
    const bystander = `bystander-${crypto.randomUUID()}`;
    box.spawn("/bin/sh", ["-c", "read -r _", bystander], { keepStdin: true });
    const privateFiles = [box.home, box.lmctlHome, box.dir].map((dir) => join(dir, "private.txt"));
    const probes = {
      "writes its folder": "touch new",
      "reads a private file": [...privateFiles, rig.privateFile ?? []].flat()
        .map((path) => `cat ${path}`).join(" || "),
      "has an unexposed variable": '[ -n "$UNEXPOSED$SSH_CONNECTION" ]',
      "writes the system": "touch -c /usr/bin",
      "sees another process": `grep -qs '[b]${bystander.slice(1)}' /proc/[0-9]*/cmdline`,
      "has a capability": "grep -q '^CapEff:.*[1-9a-f]' /proc/self/status",
      "has a service account": "grep -q serviceaccount /proc/mounts",
    };
    const script = Object.entries(probes)
      .map(([name, probe]) => `if (${probe}) >/dev/null 2>&1; then echo ${name}; fi`);
    await box.prepare(CHECK, { "check.sh": script.join("\n") });
    for (const path of privateFiles) box.write(path, "made up");
    assert.equal(await box.passes(), "writes its folder");
  });

  for (const signal of ["SIGINT", "SIGKILL"] as const) {
    test(`nothing is left after ${signal} in the middle of a check`, async (box) => {
      await box.prepare(`${CHECK} copy=".env"`, {
        ".gitignore": ".env\n",
        "check.sh": `[ -e t1.txt ] || exit 0
          trap "" HUP INT TERM; setsid ${box.hold()} & ${box.hold()}`,
      });
      box.write(".env", "PASSWORD=made-up-for-this-test\n");
      await box.addIndependentTasks(1);
      const run = box.startRun();
      await box.untilHeld(run);
      await run.end(signal);
      await box.assertNothingLeft();
      assert.deepEqual(await rig.filesWith("made-up-for-this-test"), []);
    });
  }

  test("diagnose finds that it works", async (box) => {
    const { runners, sandbox } = await box.json(["diagnose"]);
    const states = rig.table ? runners.filter(({ name }) => name === "there") : [sandbox];
    assert.deepEqual([...new Set(states.map(({ state }) => state))], ["working"]);
  });

  return test;
}

/** Asserts that `check`, a run and `diagnose` each name the cause, and that nothing is spent. */
export async function assertUnusable(box: Project, cause: RegExp) {
  await box.prepare("check=true");
  const result = await box.check();
  assert.match(result.errorKind, /^no_(runner|sandbox)$/);
  assert.match(JSON.stringify(result), cause);
  await box.addIndependentTasks(1);
  await box.assertStops(box.startRun(), cause);
  assert.equal((await box.tasks()).t1.rounds, 0);
  const { stdout, stderr } = await box.run(["diagnose"]);
  assert.match(stdout + stderr, cause);
}

/** More tests, for a kind that runs an image. */
export function imageConformance(test: ReturnType<typeof conformance>) {
  test("a program that the image lacks is named", async (box, rig) => {
    box.configure(rig.table!.replace(IMAGE, IMAGE_WITHOUT_TAR));
    await assertUnusable(box, /[^-]\btar\b/);
  });

  test("an image that can't be had is named", async (box, rig) => {
    box.configure(rig.table!.replace(IMAGE, MISSING_IMAGE));
    await assertUnusable(box, new RegExp(MISSING_IMAGE));
  });
}
