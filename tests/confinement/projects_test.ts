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
