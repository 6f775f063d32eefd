import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join, relative } from "node:path";
import { publish } from "../programs/plugins/support.ts";
import { ROOT } from "../support/sandbox.ts";
import { assertMainJob, deno, project } from "./support.ts";

Deno.test("an install runs a team after its clone is deleted", async () => {
  await using box = project();
  const filter = (path: string) => !/^(\.git|dist|node_modules|tests)$/.test(relative(ROOT, path));
  const [origin, clone, root] = ["origin", "clone", "my tools"].map((name) => join(box.root, name));
  cpSync(ROOT, origin, { recursive: true, filter });
  await box.git(["clone", await publish(box, origin), clone]);

  const said = await deno(["task", "install"], { cwd: clone, env: { DENO_INSTALL_ROOT: root } });
  assert.ok(said.includes(`export PATH='${root}/bin':"$PATH"`), said);
  assert.equal(await box.git(["status", "--short"], { cwd: clone }), "");
  for (const folder of [origin, clone]) Deno.removeSync(folder, { recursive: true });

  // An empty cache shows that it needs no package that the build happened to fetch.
  box.env.DENO_DIR = join(box.root, "cache");
  box.env.PATH += `:${root}/bin`;
  await assertMainJob(box, [join(root, "bin", "lmctl")]);
  assert.ok(box.exists(join(root, "bin", "lmctl-plugin-exec")));
});
