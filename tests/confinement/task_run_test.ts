/** Whole task runs with the sandbox on: what passes from one command to the next, and what doesn't. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { findProgram } from "../../team/base/platform/programs.ts";
import { until } from "../support/sandbox.ts";
import { SECRET } from "./probes.ts";
import { confinedProject, IS_LINUX, prepare, processesWith, USERS } from "./project.ts";

const linuxOnly = { ignore: !IS_LINUX };

for (const user of USERS) {
  Deno.test(`a task is set up, checked, hooked and landed, for ${user}`, async () => {
    await using box = await confinedProject({
      "setup.sh": `set -e; mkdir -p ~/.cache/tool deps; echo tool >~/.cache/tool/file
        echo crate >~/.cargo/registry/crate; echo dep >deps/dep`,
      "check.sh": `set -ex; grep tool ~/.cache/tool/file; grep crate ~/.cargo/registry/crate
        grep dep deps/dep; git log -1; git status --short; git remote -v | grep //example.test/
        test -z "$(git config --list | grep ${SECRET.slice(0, -1)})"`,
      ".gitignore": "deps\n",
    });
    await box.git(["remote", "add", "origin", `https://me:${SECRET}@example.test/r.git`]);
    await box.git(["config", "--global", "http.extraHeader", `Authorization: ${SECRET}`]);
    await box.git(["config", "core.hooksPath", ".githooks"]);
    box.writeScript(".githooks/commit-msg", '#!/bin/sh\necho "Hooked: $HOME" >>"$1"\n');
    await prepare(box, 'setup="sh setup.sh" check="sh check.sh"', { user });
    assert.match(await box.ok(["task", "run"]), /^1 landed/m);
    // git refuses another user's repository otherwise.
    const log = ["-c", `safe.directory=${box.dir}`, "log", "-1", "lmctl/team/landed"];
    assert.match(await box.git(log, { env: { SUDO_UID: "54321" } }), /Hooked: .*\/check-\w+$/m);
    assert.deepEqual([...Deno.readDirSync(join(box.lmctlHome, "sandbox/homes"))], []);
  });

  Deno.test(
    `a check's processes end with it, however they detach, for ${user}`,
    linuxOnly,
    async () => {
      const word = `detached-${crypto.randomUUID()}`;
      await using box = await confinedProject({ "check.sh": detach(word) });
      await prepare(box, 'check="sh check.sh"', { user });
      await box.ok(["task", "run"]);
      assert.deepEqual(await processesWith(word), []);
    },
  );

  Deno.test(`a check and its ports end when lmctl is killed, for ${user}`, linuxOnly, async () => {
    const word = `detached-${crypto.randomUUID()}`;
    await using box = await confinedProject({ "check.sh": `${detach(word)}\nsleep 600` });
    using server = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const bridge = `127.0.0.1:${server.addr.port}`;
    await prepare(box, `check="sh check.sh" expose=${server.addr.port}`, { user });
    const run = box.start(["task", "run"]);
    await until("the check runs", async () => (await processesWith(word)).length > 0);
    assert.notDeepEqual(await processesWith(bridge), []);
    Deno.kill(run.pid, "SIGKILL");
    await until("the check has ended", async () => (await processesWith(word)).length === 0);
    await until("the bridge has ended", async () => (await processesWith(bridge)).length === 0);
  });
}

/** Starts a process in a session of its own, with none of lmctl's marks, and waits until it runs. */
function detach(word: string) {
  return `PATH=/usr/bin:/bin
    (env -i setsid sh -c 'touch /tmp/began; while sleep 1; do :; done' ${word} >/dev/null 2>&1 &)
    until [ -e /tmp/began ]; do sleep 0.05; done`;
}

Deno.test("what a check writes to its home doesn't reach the next, but for build caches", async () => {
  await using box = await confinedProject({
    "setup.sh": "mkdir -p ~/.cache/tool; echo tool >~/.cache/tool/file",
    "check.sh":
      `set -ex; test ! -e ~/left; test ! -e ~/.cache/left; test ! -e "\${TMPDIR:-/tmp}/left"
      grep tool ~/.cache/tool/file
      if [ -e done.txt ]; then test -e ~/.cache/go-build/built; fi
      touch ~/left ~/.cache/left "\${TMPDIR:-/tmp}/left" ~/.cache/go-build/built
      echo changed >~/.cache/tool/file || true`,
  });
  // An install alone isn't run again, so the second check has the first one's set-up.
  box.writeScript(join(box.bin, "npm"), "#!/bin/sh\nsh setup.sh\n");
  await prepare(box, 'setup="npm ci" check="sh check.sh" rounds=1');
  assert.match(await box.ok(["task", "run"]), /^1 landed/m);
});

Deno.test("checks that run at once share Go's build cache, which goes with the run", async () => {
  await using box = await confinedProject({
    "check.sh": `set -ex; cd ~/.cache
      if [ ! -e "$OLDPWD/done.txt" ] && [ ! -e "$OLDPWD/b.txt" ]; then touch go-build/built; exit; fi
      test -e go-build/built
      # Each waits for the other, so they have two checkouts.
      for file in done b; do [ ! -e "$OLDPWD/$file.txt" ] || touch go-build/$file; done
      until [ -e go-build/done ] && [ -e go-build/b ]; do sleep 0.05; done`,
  });
  await prepare(box, 'check="sh check.sh" rounds=1');
  await box.add("b", "!write b.txt yes");
  assert.match(await box.ok(["task", "run"]), /^2 landed/m);
  assert.deepEqual([...Deno.readDirSync(join(box.lmctlHome, "checkouts"))], []);
});

Deno.test("a member's set-up can't reach the gate's caches, which last between runs", async () => {
  await using box = await confinedProject({
    "setup.sh": `mkdir -p "$npm_config_cache"
      case $(pwd) in
        */worktrees/*) touch "$npm_config_cache/poison" ~/.cargo/registry/poison
          for cache in "$npm_config_cache"/../../../gate/*/npm; do touch "$cache/poison"; done; true;;
        *) test ! -e "$npm_config_cache/poison" && echo ran >>~/.cargo/registry/runs;;
      esac`,
    "check.sh": "test ! -e ~/.cargo/registry/poison && cat ~/.cargo/registry/runs",
  });
  await prepare(box, 'setup="sh setup.sh" check="sh check.sh" rounds=1');
  assert.match(await box.ok(["task", "run"]), /^1 landed/m);
  await box.git(["merge", "-q", "lmctl/team/landed"]);
  await box.add("b", "!write b.txt yes");
  assert.match(await box.fails(["task", "run", "--check", "sh check.sh; false"]), /ran\nran/);
});

const SHOW_SECRETS = `echo "npmrc: $(cat ~/.npmrc | tr '\\n' ' ')" >seen
  echo "token: $(printenv NPM_TOKEN | wc -c)" >>seen
  echo "copied: $(cat .env | wc -c) $(cat open.env | wc -c)" >>seen\n`;

for (
  const [changed, isTrusted, setup] of [
    ["notes.txt", true, "sh setup.sh"],
    ["package.json", false, "sh setup.sh"],
    ["inner.sh", false, "sh setup.sh"],
    ["notes.txt", false, "sh setup.sh && perl build.pl"],
  ] as const
) {
  const gets = isTrusted ? "still gets" : "gets no";
  Deno.test(`\`${setup}\` ${gets} credentials or copies after a change to ${changed}`, async () => {
    await using box = await confinedProject({
      ...{ "setup.sh": `${SHOW_SECRETS}sh inner.sh`, "inner.sh": "true", "build.pl": "1;" },
      ...{ "package.json": "{}", ".gitignore": "*.env\nseen\n" },
      "check.sh":
        "cat seen; echo checked: $(cat .env ~/.npmrc 2>/dev/null | grep -c .); test ! -e done.txt",
    });
    for (const name of ["wc", "printenv"]) box.link(name);
    for (const name of [".env", "open.env"]) box.write(name, "A=1\n");
    box.write(
      join(box.home, ".npmrc"),
      "registry=https://me:login@registry.test/\n//registry.test/:_authToken=login\n",
    );
    box.env.NPM_TOKEN = "abc";
    const task = `!write ${changed} : changed\n!write done.txt yes`;
    const keys = `setup="${setup}" check="sh check.sh" copy=*.env expose=open.env rounds=1`;
    await prepare(box, keys, { task });
    await box.run(["task", "run"]);
    const seen = (await box.ok(["task", "show", "a"])).replace(/\s+/g, " ");
    assert.match(
      seen,
      isTrusted
        ? /_authToken=.* token: 4 copied: 4 4 checked: 1/
        : /npmrc: registry=https:\/\/registry.test\/ token: 0 copied: 0 4 checked: 2/,
    );
  });
}

Deno.test("a check in the user's own folder gets no git token, and can't change .git or the memory", async () => {
  await using box = await confinedProject({
    "durable-memory/notes.md": "notes\n",
    "check.sh": `git status --short || exit; git config --list >checked
      echo >>durable-memory/notes.md; echo >.git/hooks/pre-commit; echo >.git/new; mv .git moved
      mkdir -p .claude; echo {} >.claude/settings.json; true`,
  });
  await prepare(box, 'check="sh check.sh"');
  await box.git(["remote", "add", "origin", `https://me:${SECRET}@example.test/r.git`]);
  await box.ok(["seed", "team.lmctl"]);
  await box.ok(["chat", "team.lmctl:Coder", "!write done.txt yes"]);
  assert.doesNotMatch(box.read("checked"), /example.test/);
  assert.match(box.read("checked"), /user.name=test/);
  assert.equal(box.read("durable-memory/notes.md"), "notes\n");
  for (const name of [".git/hooks/pre-commit", ".git/new", "moved", ".claude"]) {
    assert.ok(!box.exists(name), name);
  }
});

Deno.test(
  "root's check can read no file of the system's that others can't",
  linuxOnly,
  async () => {
    // It asks only whether a file is shown, and reads none.
    await using box = await confinedProject({
      "check.sh": "/usr/bin/find /etc -maxdepth 4 -type f ! -perm -o=r -size +0 2>/dev/null | " +
        'while read -r f; do [ ! -f "$f" ] || echo "shown: $f"; done; echo looked; false',
    });
    await prepare(box, 'check="sh check.sh"');
    assert.match(await box.fails(["task", "run"]), /code 1\nlooked\n/);
  },
);

Deno.test(
  "a check gets no open file that lmctl inherited, and no terminal",
  linuxOnly,
  async () => {
    await using box = await confinedProject({
      "check.sh":
        "grep -s . /proc/$$/fd/7 /proc/$$/fd/42; echo session $(ps -o sid=,tty= $$); false",
    });
    const file = box.write(join(box.home, "open.txt"), "inherited\n");
    await prepare(box, 'check="sh check.sh"');
    const args = ["-c", 'exec lmctl task run 7<"$0" 42<"$0"', file];
    const { stderr } = await box.spawn(findProgram("bash")!, args).done;
    // A session that began outside would have the number 0 in there.
    assert.match(stderr, /code 1\nsession [1-9]\d* \?\n/);
  },
);

Deno.test("a hook outside the repository runs, and the notify command isn't confined", async () => {
  await using box = await confinedProject();
  box.writeScript(join(box.home, "hooks/commit-msg"), '#!/bin/sh\necho "Hooked: yes" >>"$1"\n');
  await box.git(["config", "core.hooksPath", join(box.home, "hooks")]);
  box.env.LMCTL_NOTIFY = 'cat >>"$HOME/notified"';
  await prepare(box, "check=true");
  await box.ok(["task", "run"]);
  assert.match(await box.git(["log", "-1", "lmctl/team/landed"]), /Hooked: yes/);
  assert.match(box.read(join(box.home, "notified")), /finished/);
});

const chromium = findProgram("chromium");
Deno.test("Chromium starts in a check", { ignore: !chromium }, async () => {
  await using box = await confinedProject({
    "page.html": "<script>document.write('sum ' + (2 + 2))</script>",
    "check.sh": `PATH=$PATH:/usr/bin:/bin
      ${chromium} --headless --no-sandbox --dump-dom page.html | grep 'sum 4'`,
  });
  await prepare(box, 'check="sh check.sh"');
  assert.match(await box.ok(["task", "run"]), /^1 landed/m);
});
