import assert from "node:assert/strict";
import { gemini } from "./support/clis/gemini.ts";
import { confinedTeam, resultsOf } from "./support/confinement.ts";
import { confinementOfOther, reads } from "./support/confinement_others.ts";

confinementOfOther(gemini, {
  shell: "run_shell_command",
  read: reads("read_file", "file_path"),
  byRunTool: true,
});

Deno.test("in the user's checkout, gemini doesn't read a file with secrets", async () => {
  await using team = await confinedTeam(gemini, ["alias=Coder"]);
  team.write("keys.env", "API_KEY=made-up-7fq2-lantern\n");
  team.write("notes.txt", "readable words");
  await team.seedAll();
  const steps = ["notes.txt", "keys.env"].map((name) =>
    reads("read_file", "file_path")(team.path(name))
  );
  const [notes, keys] = await resultsOf(team, "Coder", steps);
  assert.match(notes, /readable words/);
  assert.doesNotMatch(keys, /lantern/);
});
