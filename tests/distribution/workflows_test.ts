import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/sandbox.ts";

/** The first major version of each action that runs on Node 24. */
const ON_NODE_24 = {
  "actions/checkout": 5,
  "actions/setup-node": 5,
  "actions/upload-artifact": 6,
  "actions/download-artifact": 7,
  "denoland/setup-deno": 2,
  "mamba-org/setup-micromamba": 3,
};

Deno.test("no workflow uses an action that runs on Node 20", () => {
  const folder = join(ROOT, ".github");
  const uses = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".yml"))
    .flatMap((
      file,
    ) => [...Deno.readTextFileSync(join(folder, file)).matchAll(/uses: (\S+)@v(\d+)/g)]);
  assert.notEqual(uses.length, 0);
  for (const [line, action, major] of uses) assert.ok(Number(major) >= ON_NODE_24[action], line);
});
