import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../support/sandbox.ts";

const PAGES = [...Deno.readDirSync(join(ROOT, "docs"))]
  .filter(({ name }) => name.endsWith(".md")).map(({ name }) => `docs/${name}`);

function proseOf(page: string) {
  return Deno.readTextFileSync(join(ROOT, page)).replace(/^ *```.*?^ *```/gms, "");
}

/** The anchors that GitHub makes of a page's headings. */
function anchorsOf(page: string) {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)]
    .map(([, heading]) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

Deno.test("every link within the manual leads to a file, and to a heading if it names one", () => {
  const dead = ["README.md", ...PAGES].flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
      ([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      },
    ).map(([link]) => `${page}: ${link}`)
  );
  assert.deepEqual(dead, []);
});

Deno.test("the README links to every page of the manual", () => {
  const readme = proseOf("README.md");
  assert.deepEqual(PAGES.filter((page) => !readme.includes(`](${page})`)), []);
});
