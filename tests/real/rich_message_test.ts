import assert from "node:assert/strict";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { RealTeam } from "./support/team.ts";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const SCHEMA = {
  type: "object",
  properties: { verdict: { type: "string" } },
  required: ["verdict"],
  additionalProperties: false,
};

for (const recipe of [claude, codex]) {
  Deno.test(`chat gets an image to ${recipe.name}'s model, and a reply that meets a schema`, async () => {
    await using team = await RealTeam.create([recipe], [`alias=Lead provider=${recipe.name}`]);
    await team.seedAll();
    team.write("screenshot", Uint8Array.fromBase64(PIXEL));
    team.write("schema.json", JSON.stringify(SCHEMA));
    const answer = { verdict: "good" };
    const text = team.model.script(
      recipe === claude
        ? { tool: "StructuredOutput", input: answer }
        : { reply: JSON.stringify(answer) },
    );
    const flags = ["--attach", "screenshot", "--schema", "schema.json"];
    assert.deepEqual(JSON.parse(await team.ok(["chat", "Lead", text, ...flags])), answer);
    const [request] = team.model.received(text);
    assert.deepEqual(request.images, [PIXEL]);
    assert.match(JSON.stringify(request.body), /"required":\["verdict"\]/);
  });
}
