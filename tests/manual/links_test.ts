import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../support/sandbox.ts";

const filesIn = (folder: string) =>
  readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`);
const PAGES = filesIn("docs").filter((name) => name.endsWith(".md"));

function proseOf(page: string) {
  return Deno.readTextFileSync(join(ROOT, page)).replace(/^ *```.*?^ *```/gms, "");
}

/** The anchors that GitHub makes of a page's headings. */
function anchorsOf(page: string) {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)]
    .map(([, heading]) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

Deno.test("every link within the manual leads to a file, and to a heading if it names one", () => {
  const dead = ["README.md", "CHANGELOG.md", ...PAGES].flatMap((page) =>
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

Deno.test("every page that the source names exists", () => {
  const sources = ["cli", "grammar", "providers", "scripts", "team"].flatMap(filesIn);
  const named = sources.filter((file) => /\.tsx?$/.test(file))
    .flatMap((file) => Deno.readTextFileSync(join(ROOT, file)).match(/ docs\/[\w/]+\.md/g) ?? []);
  assert.notEqual(named.length, 0);
  assert.deepEqual(named.filter((page) => !PAGES.includes(page.trim())), []);
});

Deno.test("the architecture page names only paths that exist, and every folder of team/", () => {
  const page = proseOf("docs/architecture.md");
  const paths = page.match(/(?<=`)(bench|cli|grammar|providers|scripts|team|tests)\/[^` ]*/g);
  const rows = page.match(/^\| Folder.*?\n\n/ms)[0].match(/(?<=^\| `)[^`]+/gm)
    .map((folder) => `team/${folder}`);
  assert.deepEqual([...paths, ...rows].filter((path) => !existsSync(join(ROOT, path))), []);

  const folders = new Set(filesIn("team").filter((file) => file.endsWith(".ts")).map(dirname));
  const isNamed = (folder: string) =>
    rows.includes(folder) || page.includes(`\`${folder.split("/").at(-1)}/\``);
  assert.deepEqual([...folders].filter((folder) => folder !== "team" && !isNamed(folder)), []);
});
