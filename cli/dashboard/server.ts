import { LmctlError, reasonOf } from "../../team/error.ts";
import type { Caller } from "../../team/runtime/mod.ts";
import { errorJson } from "../output/errors.ts";
import { postChat, postRefresh, postStop } from "./actions.ts";
import { assetAt } from "./assets.ts";
import { streamEvents } from "./events.ts";
import { GUARD_HEADERS, refusalOf } from "./guard.ts";
import type { PageRequest } from "./request.ts";

type Route = (page: PageRequest) => Response | Promise<Response>;

const ROUTES = new Map<string, Route>([
  ["GET /api/events", streamEvents],
  ["POST /api/chat", postChat],
  ["POST /api/stop", postStop],
  ["POST /api/refresh", postRefresh],
]);

/** The web server of `serve start`. It does no work but for a request. */
export class Dashboard {
  readonly port: number;
  /** The page, with the token. It is to be shown to the operator, and kept nowhere. */
  readonly address: string;
  readonly #closing = new AbortController();

  constructor(caller: Caller, port: number) {
    const token = crypto.getRandomValues(new Uint8Array(24)).toHex();
    const { signal } = this.#closing;
    try {
      this.port = Deno.serve(
        { hostname: "127.0.0.1", port, signal, onListen() {} },
        async (request) => {
          const response = refusalOf(request, { token, port: this.port }) ??
            await answer(request, caller, token);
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
    this.address = `http://127.0.0.1:${this.port}/?token=${token}`;
  }

  [Symbol.dispose](): void {
    this.#closing.abort();
  }
}

async function answer(request: Request, caller: Caller, token: string): Promise<Response> {
  const { pathname, searchParams: query } = new URL(request.url);
  const route = ROUTES.get(`${request.method} ${pathname}`);
  try {
    if (route) return await route({ caller, query, request });
    const asset = request.method === "GET" && await assetAt(pathname, token);
    return asset || new Response("There is no such route.\n", { status: 404 });
  } catch (thrown) {
    const error = thrown instanceof LmctlError
      ? thrown
      : new LmctlError("storage", reasonOf(thrown));
    // The usual hint for a busy member is a flag, which a page can't give.
    const reworded = error.kind === "busy" &&
      { message: `${error.message}; try again when it is free` };
    return Response.json({ ...errorJson(error), ...reworded }, { status: statusOf(error) });
  }
}

function statusOf({ kind }: LmctlError): number {
  if (kind === "usage" || kind === "invalid") return 400;
  return kind === "storage" ? 500 : 409;
}
