/**
 * The page's files as a browser needs them: all of its modules as one script, and its styles as one
 * sheet, since seventy requests would delay the first paint. A run from source compiles them here.
 * The bundle holds only the result: see scripts/build.ts.
 */
import { dirname, join } from "node:path";
import marked from "npm:marked@18.4.4" with { type: "text" };
import preact from "npm:preact@11.3.0" with { type: "text" };
import hooks from "npm:preact@11.3.0/hooks" with { type: "text" };
import jsxRuntime from "npm:preact@11.3.0/jsx-runtime" with { type: "text" };
import { transform } from "npm:sucrase@3.35.1";

/** The page's types come from the same versions, in deno.json. */
const LIBRARIES = new Map([
  ["marked", marked],
  ["preact", preact],
  ["preact/hooks", hooks],
  ["preact/jsx-runtime", jsxRuntime],
]);
/** The style sheets, in the order in which they apply. */
const STYLES = "theme controls frame calls board panel charts shelf text needs tasks review diff"
  .split(
    " ",
  );
const IMPORT = /\brequire\(["']([^"']+)["']\)/g;
const LOADER = `const loaded = {};
function require(name) {
  if (!loaded[name]) modules[name](loaded[name] = {});
  return loaded[name];
}`;

/** Each file by its name under `/assets/`. */
export const FILES: ReadonlyMap<string, string> = new Map([
  ["index.html", read("page/index.html")],
  ["icon.svg", read("page/icon.svg")],
  ["page.css", STYLES.map((name) => read(`styles/${name}.css`)).join("\n")],
  ["page.js", scriptFrom("page/main.tsx")],
]);

/** A module and all that it imports. */
function scriptFrom(entry: string): string {
  const paths = new Set([entry]);
  const modules: string[] = [];
  for (const path of paths) {
    const code = compile(path).replace(IMPORT, (_, name: string) => {
      const target = LIBRARIES.has(name) ? name : join(dirname(path), name);
      paths.add(target);
      return `require("${target}")`;
    });
    modules.push(`"${path}"(exports) {\n${code}\n}`);
  }
  return `const modules = {\n${modules.join(",\n")}\n};\n${LOADER}\nrequire("${entry}");\n`;
}

function compile(path: string): string {
  const library = LIBRARIES.get(path)?.replace(/^\/\/# sourceMappingURL=.*/m, "");
  if (library) {
    return transform(library, { transforms: ["imports"], disableESTransforms: true }).code;
  }
  return transform(read(path), {
    filePath: path,
    transforms: path.endsWith(".tsx")
      ? ["typescript", "jsx", "imports"]
      : ["typescript", "imports"],
    jsxRuntime: "automatic",
    jsxImportSource: "preact",
    production: true,
    disableESTransforms: true,
  }).code;
}

function read(path: string): string {
  return Deno.readTextFileSync(new URL(path, import.meta.url));
}
