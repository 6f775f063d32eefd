import { extname } from "node:path";
import { FILES } from "./files.ts";

const TYPES = new Map([
  [".html", "text/html"],
  [".css", "text/css"],
  [".svg", "image/svg+xml"],
  [".ts", "text/javascript"],
]);

/** A file of the page, with the token added to each address in it. */
export async function assetAt(path: string, token: string): Promise<Response | undefined> {
  const file = path === "/" ? "index.html" : path.match(/^\/assets\/(.+)/)?.[1] ?? "";
  const source = FILES.get(file);
  if (source === undefined) return undefined;
  const type = extname(file);
  const code = type === ".ts" ? (await import("node:module")).stripTypeScriptTypes(source) : source;
  // The files are served side by side, wherever their source is.
  const text = code.replace(
    /(?<=from |href=|src=)"\.[./\w]*\/(\w+\.\w+)"/g,
    `"/assets/$1?token=${token}"`,
  );
  return new Response(text, { headers: { "content-type": `${TYPES.get(type)}; charset=utf-8` } });
}
