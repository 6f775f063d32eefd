/** Projects as people have them, with the sandbox on. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { findProgram } from "../../team/base/platform/programs.ts";
import { SECRET } from "./probes.ts";
import { confinedProject, prepare } from "./project.ts";

Deno.test("npm installs from a private registry, until an agent changes package.json", {
  ignore: !findProgram("npm"),
}, async () => {
  await using box = await confinedProject({ ".gitignore": "node_modules\n" });
  for (const name of ["node", "npm", "tar", "gzip"]) box.link(name);
  box.write(join(box.root, "package/package.json"), '{"name":"dep","version":"1.0.0"}');
  box.write(join(box.root, "package/index.js"), "");
  await box.spawn(join(box.bin, "tar"), ["czf", "dep.tgz", "package"], { cwd: box.root }).done;
  const logins: boolean[] = [];
  await using registry = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) => {
      logins.push(request.headers.get("authorization") === `Bearer ${SECRET}`);
      if (!logins.at(-1)) return new Response("{}", { status: 401 });
      if (request.url.endsWith(".tgz")) {
        return new Response(Deno.readFileSync(join(box.root, "dep.tgz")));
      }
      const version = { name: "dep", version: "1.0.0", dist: { tarball: `${request.url}.tgz` } };
      return Response.json({ name: "dep", versions: { "1.0.0": version } });
    },
  );
  const address = `//127.0.0.1:${registry.addr.port}/`;
  box.write(
    join(box.home, ".npmrc"),
    `registry=http:${address}\n${address}:_authToken=\${TOKEN}\n`,
  );
  box.env.TOKEN = SECRET;
  box.write(".npmrc", "audit=false\nfund=false\nupdate-notifier=false\npackage-lock=false\n");
  const manifest = { dependencies: { dep: "1.0.0" }, scripts: { test: "node -r dep -e 0" } };
  box.write("package.json", JSON.stringify(manifest));
  await prepare(box, 'setup="npm install" check="npm test" rounds=1');
  assert.match(await box.ok(["task", "run"]), /^1 landed/m);
  assert.ok(logins.length > 0 && logins.every(Boolean));

  await box.add("b", `!write package.json ${JSON.stringify({ ...manifest, name: "changed" })}`);
  await box.run(["task", "run"]);
  // The branch itself is then checked again, and its set-up rightly has the login.
  assert.ok(logins.includes(false));
  assert.equal((await box.states()).b, "failed check_failed");
  assert.match(await box.ok(["task", "show", "b"]), /got no registry credentials/);
});

Deno.test("a set-up keeps to the user's sources of packages, with or without their logins", async () => {
  await using box = await confinedProject();
  const registry = "registry=http://127.0.0.1:9/";
  box.write(join(box.home, ".config/pnpm/auth.ini"), `${registry}\n//host/:_authToken=${SECRET}\n`);
  box.write(join(box.home, ".pip/pip.conf"), "[global]\nno-index = true\nfind-links = /wheels\n");
  const sources = { PIP_NO_INDEX: "1", PIP_FIND_LINKS: "/more", pnpm_config_registry: "http://a/" };
  Object.assign(box.env, sources);
  const shown = "echo $PIP_NO_INDEX $PIP_FIND_LINKS $pnpm_config_registry " +
    "$(cat ~/.config/pnpm/auth.ini ~/.pip/pip.conf)";
  const told = (login: string) =>
    `1 /more http://a/ ${registry} ${login}[global] no-index = true find-links = /wheels`;
  box.write("setup.sh", `${shown}\n`);
  const task = `!write setup.sh ${shown}; false`;
  await prepare(box, 'setup="sh setup.sh" check=true rounds=1', { task });
  const own = await box.run(["check"]);
  assert.ok((own.stdout + own.stderr).includes(told(`//host/:_authToken=${SECRET} `)), own.stderr);
  await box.run(["task", "run"]);
  const changed = await box.ok(["task", "show", "a"]);
  assert.ok(changed.includes(told("")), changed);
});

Deno.test("pnpm is told of its store by both names, and npm by none that it warns of", async () => {
  const script = 'echo "stores: ${pnpm_config_store_dir##*/},${npm_config_store_dir##*/}."';
  for (
    const [setup, file, stores] of [
      ["sh setup.sh", "package-lock.json", "pnpm,"],
      ["sh setup.sh", "pnpm-lock.yaml", "pnpm,pnpm"],
      ["sh setup.sh pnpm", "package.json", "pnpm,pnpm"],
    ]
  ) {
    await using box = await confinedProject({ "setup.sh": script, [file]: "{}" });
    await prepare(box, `setup="${setup}" check=true`);
    const { stdout, stderr } = await box.run(["check"]);
    assert.ok((stdout + stderr).includes(`stores: ${stores}.`), stdout + stderr);
  }
});

Deno.test("git reads a submodule's history in a check, and a member's worktree merges", async () => {
  await using box = await confinedProject();
  for (const name of ["basename", "sed", "uname"]) box.link(name);
  const library = join(box.root, "library");
  box.write(join(library, "lib.txt"), "lib\n");
  for (const args of [["init", "-q"], ["add", "."], ["commit", "-qm", "Library"]]) {
    await box.git(args, { cwd: library });
  }
  await box.git(["-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib"]);
  box.write("check.sh", "git -C lib log | grep Library && git status --short");
  await prepare(box, 'worktree=yes setup="git log -1" check="sh check.sh"');
  await box.ok(["seed", "team.lmctl"]);
  await box.ok(["chat", "team.lmctl:Coder", "!write done.txt yes"]);
  await box.ok(["merge", "team.lmctl:Coder"]);
  assert.ok(box.exists("done.txt"));
  assert.doesNotMatch(await box.git(["ls-files"]), /claude|opencode/);
});

Deno.test("LMCTL_HOME stays hidden inside the folder that a check may write", async () => {
  await using box = await confinedProject({
    ".gitignore": "state\n",
    "check.sh": "cat state/lmctl/private.txt >seen; mv state moved; echo >state/lmctl/new; true",
  });
  box.env.LMCTL_HOME = box.path("state/lmctl");
  box.write("state/lmctl/private.txt", "private\n");
  await prepare(box, 'check="sh check.sh"');
  await box.ok(["seed", "team.lmctl"]);
  await box.ok(["chat", "team.lmctl:Coder", "!write done.txt yes"]);
  assert.equal(box.read("seen"), "");
  assert.ok(!box.exists("moved") && !box.exists("state/lmctl/new"));
});
