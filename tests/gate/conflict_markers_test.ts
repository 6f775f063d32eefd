import assert from "node:assert/strict";
import { ScriptedProject } from "../support/scripted_project.ts";
import { Guarded } from "./guarded.ts";

const CONFLICT = `${"<".repeat(7)} HEAD\nours\n=======\ntheirs\n${">".repeat(7)} other\n`;

Deno.test("a conflict marker is found, unless its file had one before", async () => {
  await using box = await Guarded.of({ "notes.md": "Notes\n", "merging.md": CONFLICT });
  const commits = [
    await box.candidate({ "notes.md": `Notes\n${CONFLICT}`, "new.txt": CONFLICT }),
    await box.candidate({ "notes.md": `${"line\n".repeat(3e5)}${">".repeat(7)} other\n` }),
    await box.candidate({ "merging.md": CONFLICT + CONFLICT }),
    await box.candidate({ "merging.md": null, "moved.md": CONFLICT }),
    await box.candidate({ "merging.md": null, "moved.md": `${CONFLICT}More\n` }),
    await box.candidate({
      "notes.md": `Notes\n=======\n${">".repeat(8)} a\n ${CONFLICT.slice(0, 13)}`,
    }),
  ];
  const results = await box.evaluate("guards.findConflictMarkers(change)", commits);
  assert.deepEqual(results.map((found) => found.map(({ path, line }) => `${path}:${line}`)), [
    ["new.txt:1", "notes.md:2"],
    ["notes.md:300001"],
    [],
    [],
    [],
    [],
  ]);
});

Deno.test("work with a conflict marker is sent back, and waits for a person if it stays", async () => {
  await using box = await ScriptedProject.with();
  const leaves = (file: string) => `printf %s '${CONFLICT}' > ${file}`;
  await box.addTasks({
    mends: { turns: [leaves("a.md"), "echo ours > a.md"] },
    keeps: leaves("b.md"),
  });
  await box.runTasks();
  assert.deepEqual(await box.states(), { mends: "landed", keeps: "waiting" });
  assert.match(box.sent("mends")[1], /a\.md:1 has a conflict marker/);
});
