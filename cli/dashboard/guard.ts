import { isValidToken } from "../../team/observe/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

/** Every response gets these headers. */
export const GUARD_HEADERS: ReadonlyMap<string, string> = new Map([
  ["content-security-policy", POLICY.join("; ")],
  ["cache-control", "no-store"],
  ["referrer-policy", "no-referrer"],
  ["x-content-type-options", "nosniff"],
  ["cross-origin-opener-policy", "same-origin"],
  ["cross-origin-resource-policy", "same-origin"],
]);

/** It has no style, since the page's own files need the token too. */
const WRONG_ADDRESS_PAGE = `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>lmctl</title>
<main>
<h1>This address doesn't open the dashboard</h1>
<p>Its token is missing, cut short, revoked, or more than 30 days old.</p>
<p>For a new address, run this in a terminal, and open all that it prints:</p>
<pre>    lmctl serve open</pre>
</main>
</html>
`;

/**
 * The answer to a request that may not come in. The token is in each address and never in a cookie,
 * which a browser would also send to every other server on 127.0.0.1.
 */
export async function refusalOf(
  request: Request,
  { caller, port }: { caller: Caller; port: number },
): Promise<Response | undefined> {
  const { headers } = request;
  const host = headers.get("host") ?? "";
  const own = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).host);
  if (!own.includes(host)) return refuse(403, `The dashboard answers only as ${own.join(" or ")}.`);
  const origin = headers.get("origin");
  if (origin !== null && origin !== `http://${host}`) {
    return refuse(403, "The dashboard doesn't answer other sites.");
  }
  if (await isValidToken(caller, tokenOf(request))) return undefined;
  if (URL.parse(request.url)?.pathname !== "/") {
    return refuse(401, "This address is no longer valid. `lmctl serve open` prints a new one.");
  }
  const html = { "content-type": "text/html; charset=utf-8" };
  return new Response(WRONG_ADDRESS_PAGE, { status: 401, headers: html });
}

export function tokenOf({ url }: Request): string {
  return URL.parse(url)?.searchParams.get("token") ?? "";
}

function refuse(status: number, why: string): Response {
  return new Response(`${why}\n`, { status });
}
