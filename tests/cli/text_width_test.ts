import assert from "node:assert/strict";
import { fit, table, widthOf } from "../../cli/output/layout.ts";
import { render } from "../../cli/output/text.ts";

Deno.test("an emoji takes two columns however many code points it has, and is never cut", () => {
  for (const wide of ["😀", "👍🏽", "👨‍👩‍👧", "🇳🇴", "❤️", "漢"]) {
    assert.equal(widthOf(wide), 2, wide);
    const lines = table([[wide, "x"], ["abc", "y"]]).map((line) => render(line));
    assert.deepEqual(lines, [`${wide}   x`, "abc  y"]);
    assert.equal(render(fit(wide.repeat(3), 5)), `${wide}${wide}…`);
  }
  assert.equal(widthOf("e\u0301 … ✓"), 5);
});
