import { extname } from "node:path";
import { asError, LmctlError, reasonOf } from "../../team/error.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { errorJson } from "../output/errors.ts";
import { GUARD_HEADERS, refusalOf, tokenOf } from "./guard.ts";
import { ROUTES } from "./routes.ts";
import { withWholePaths } from "./whole_paths.ts";
import { FILES } from "./files.ts";

/** The web server of `serve start`. It does no work but for a request. */
export class Dashboard {
  readonly port: number;
  readonly #closing = new AbortController();

  constructor(caller: Caller, port: number) {
    const { signal } = this.#closing;
    try {
      this.port = Deno.serve(
        { hostname: "127.0.0.1", port, signal, onListen() {} },
        async (request) => {
          const response = await answer(request, caller, this.port);
          for (const [name, value] of GUARD_HEADERS) response.headers.set(name, value);
          return response;
        },
      ).addr.port;
    } catch (thrown) {
      const why = thrown instanceof Deno.errors.AddrInUse ? "it is in use" : reasonOf(thrown);
      throw new LmctlError("invalid", `Cannot serve the dashboard on port ${port}: ${why}`, {
        hint: "choose another with --port N, or any free one with --port 0",
      });
    }
  }

  [Symbol.dispose](): void {
    this.#closing.abort();
  }
}

async function answer(request: Request, caller: Caller, port: number): Promise<Response> {
  try {
    const refusal = await refusalOf(request, { caller, port });
    if (refusal) return refusal;
    const { pathname, searchParams: query } = new URL(request.url);
    const route = ROUTES.get(`${request.method} ${pathname}`);
    if (route) await caller.runtime.liveSettings.refresh();
    if (route) return await route({ caller, query, request });
    const asset = request.method === "GET" && assetAt(pathname, tokenOf(request));
    return asset || new Response("There is no such route.\n", { status: 404 });
  } catch (thrown) {
    const error = asError(thrown);
    // The usual hint for a busy member is a flag, which a page can't give.
    const said = error.kind === "busy"
      ? `${error.message}; try again when it is free`
      : error.explanation;
    const query = URL.parse(request.url)?.searchParams;
    const team = query?.get("team") ?? query?.get("member")?.match(/^(\/.*):/)?.[1];
    const message = team ? withWholePaths(said, team) : said;
    return Response.json({ ...errorJson(error), message }, { status: statusOf(error) });
  }
}

function statusOf({ kind }: LmctlError): number {
  if (kind === "usage" || kind === "invalid") return 400;
  return kind === "storage" || kind === "bug" ? 500 : 409;
}

const TYPES = new Map([[".html", "text/html"], [".css", "text/css"], [".svg", "image/svg+xml"]]);

/** A file of the page, with the token added to each address in it. */
function assetAt(path: string, token: string): Response | undefined {
  const name = path === "/" ? "index.html" : path.match(/^\/assets\/(.+)/)?.[1] ?? "";
  const file = FILES.get(name);
  if (file === undefined) return undefined;
  const text = file.replace(/"(\/assets\/[\w.]+)"/g, `"$1?token=${token}"`);
  const type = TYPES.get(extname(name)) ?? "text/javascript";
  return new Response(text, { headers: { "content-type": `${type}; charset=utf-8` } });
}
