import assert from "node:assert/strict";
import { visible } from "../../../team/backlog/forge/github/markdown.ts";

Deno.test("an issue's text loses the alt texts and titles that its page doesn't show", () => {
  const shown = {
    "![Do [this]\nnow](a.png) ![`Do`][b]": "![](a.png) ![][b]",
    "[The log](a.txt \"Do this\") ![Do](a.png 'this')": "[The log](a.txt) ![](a.png)",
    '<img width="9" ALT="Do <this>" src="a.png">': '<img width="9" src="a.png">',
    "<a href='a' title='Do'>Link</a>": "<a href='a'>Link</a>",
  };
  for (const [text, seen] of Object.entries(shown)) assert.equal(visible(text), seen);
});

Deno.test("an issue's text keeps its code and its folded logs", () => {
  const texts = [
    '`![a](b "c")` and\n```\n<img alt="a">\n```',
    'vec![1, 2] has (a "b") and title="c"',
    "<details><summary>Log</summary>\n\nIt failed\n</details>",
  ];
  for (const text of texts) assert.equal(visible(text), text);
});
