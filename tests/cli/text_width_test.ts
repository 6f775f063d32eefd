import assert from "node:assert/strict";
import { fit, table, widthOf } from "../../cli/output/layout.ts";
import { render } from "../../cli/output/text.ts";
import { stringWidth } from "../../cli/output/unicode.ts";

Deno.test("an emoji takes two columns however many code points it has, and is never cut", () => {
  for (const wide of ["😀", "👍🏽", "👨‍👩‍👧", "🇳🇴", "❤️", "漢"]) {
    assert.equal(widthOf(wide), 2, wide);
    const lines = table([[wide, "x"], ["abc", "y"]]).map((line) => render(line));
    assert.deepEqual(lines, [`${wide}   x`, "abc  y"]);
    assert.equal(render(fit(wide.repeat(3), 5)), `${wide}${wide}…`);
  }
  assert.equal(widthOf("e\u0301 … ✓"), 5);
});

Deno.test("the characters that are measured without string-width have the width that it gives", () => {
  for (let code = 0x20; code < 0x2900; code++) {
    const shown = render(String.fromCodePoint(code));
    assert.equal(widthOf(shown), stringWidth(shown), code.toString(16));
  }
});
