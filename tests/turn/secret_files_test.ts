import assert from "node:assert/strict";
import { findSecretFiles } from "../../team/turn/sandbox/mod.ts";
import { Repository } from "../support/repository.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("a .env is found in a folder that git doesn't track, and where there is no repository", async () => {
  for (const make of [() => Repository.with(""), () => new Sandbox()]) {
    await using box = await make();
    const hidden = [".env", "new/.env", "new/api/.env.local"];
    for (const name of [...hidden, "node_modules/a/.env", "new/.env.example"]) {
      box.write(name, "API_KEY=made-up-7fq2-key\n");
    }
    const found = await findSecretFiles({ dir: box.dir }, box.home);
    assert.deepEqual(found.sort(), hidden.map((name) => box.path(name)));
  }
});

Deno.test("a .env stays hidden when a member has git track its name, or crowds its folder", async () => {
  await using box = await Repository.with("");
  const hidden = [".env", "new/api/.env"];
  for (const name of hidden) box.write(name, "API_KEY=made-up-7fq2-key\n");
  await findSecretFiles({ dir: box.dir }, box.home);
  await box.git(["add", "--intent-to-add", ".env"]);
  for (let n = 0; n < 2000; n++) box.write(`new/${n}`, "");
  const found = await findSecretFiles({ dir: box.dir }, box.home);
  assert.deepEqual(found.sort(), hidden.map((name) => box.path(name)));
  assert.deepEqual(
    await findSecretFiles({ dir: box.dir }, box.root),
    [],
    "a first look misses both",
  );
  await box.git(["commit", "-qm", "Share it", ".env"]);
  assert.deepEqual(await findSecretFiles({ dir: box.dir }, box.home), [box.path(hidden[1])]);
});
