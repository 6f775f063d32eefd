/**
 * The page's files as a browser needs them, found by following the addresses in index.html. A run
 * from source compiles them here. The bundle holds only the result: see scripts/build.ts.
 */
import { dirname, join } from "node:path";
import marked from "npm:marked@18.4.4" with { type: "text" };
import preact from "npm:preact@11.3.0" with { type: "text" };
import hooks from "npm:preact@11.3.0/hooks" with { type: "text" };
import jsxRuntime from "npm:preact@11.3.0/jsx-runtime" with { type: "text" };
import { transform } from "npm:sucrase@3.35.1";

const ROOT = new URL("../../", import.meta.url);
/** The page's types come from the same versions, in deno.json. */
const LIBRARIES = new Map([
  ["marked", marked],
  ["preact", preact],
  ["preact/hooks", hooks],
  ["preact/jsx-runtime", jsxRuntime],
]);
/** A relative path or a library's name, in an import or an attribute. */
const ADDRESS = /(?<=from ?"|href="|src=")(\.\.?\/[\w./]+|marked|preact[\w/-]*)(?=")/g;

/** Each file by its name under `/assets/`. */
export const FILES: ReadonlyMap<string, string> = compilePage();

function compilePage(): Map<string, string> {
  const files = new Map<string, string>();
  const paths = new Set(["cli/dashboard/page/index.html"]);
  for (const path of paths) {
    const text = compile(path).replace(ADDRESS, (address) => {
      const target = LIBRARIES.has(address) ? address : join(dirname(path), address);
      paths.add(target);
      return `/assets/${nameOf(target)}`;
    });
    files.set(nameOf(path), text);
  }
  return files;
}

function compile(path: string): string {
  const library = LIBRARIES.get(path);
  if (library) return library.replace(/^\/\/# sourceMappingURL=.*/m, "");
  const source = Deno.readTextFileSync(new URL(path, ROOT));
  if (!/\.tsx?$/.test(path)) return source;
  return transform(source, {
    filePath: path,
    transforms: path.endsWith(".tsx") ? ["typescript", "jsx"] : ["typescript"],
    jsxRuntime: "automatic",
    jsxImportSource: "preact",
    production: true,
    disableESTransforms: true,
  }).code;
}

/** `cli/dashboard/page/tasks/board.tsx` is served as `tasks.board.tsx`. */
function nameOf(path: string): string {
  const file = LIBRARIES.has(path) ? `${path}.js` : path.replace(/^cli\/dashboard\/(page\/)?/, "");
  return file.replace(/\W/g, ".");
}
