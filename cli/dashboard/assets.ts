import { extname } from "node:path";
import { FILES } from "./files.ts";

const TYPES = new Map([[".html", "text/html"], [".css", "text/css"], [".svg", "image/svg+xml"]]);

/** A file of the page, with the token added to each address in it. */
export function assetAt(path: string, token: string): Response | undefined {
  const name = path === "/" ? "index.html" : path.match(/^\/assets\/(.+)/)?.[1] ?? "";
  const file = FILES.get(name);
  if (file === undefined) return undefined;
  const text = file.replace(/"(\/assets\/[\w.]+)"/g, `"$1?token=${token}"`);
  const type = TYPES.get(extname(name)) ?? "text/javascript";
  return new Response(text, { headers: { "content-type": `${type}; charset=utf-8` } });
}
