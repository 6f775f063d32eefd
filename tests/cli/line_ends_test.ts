import assert from "node:assert/strict";
import { render } from "../../cli/output/text.ts";
import { StandIn } from "../support/stand_in.ts";

Deno.test("a reply that ends in CRLF is printed with a line end", async () => {
  await using box = await StandIn.seeded();
  const result = { type: "result", is_error: false, result: "one\r\ntwo\r\n" };
  const { stdout } = await box.run(["chat", "Lead", `%print ${JSON.stringify(result)}\n%quit`]);
  assert.equal(stdout, "one\r\ntwo\n");
});

Deno.test("the first line of a text with CRLF has no CR, and one inside a line is spelled out", () => {
  assert.equal(render(["one\r\ntwo".split("\n")[0], " a\rb"]), "one a\\u000db");
});
