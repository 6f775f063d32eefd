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

/** On every response. */
export const GUARD_HEADERS: ReadonlyMap<string, string> = new Map([
  ["content-security-policy", POLICY.join("; ")],
  ["cache-control", "no-store"],
  ["referrer-policy", "no-referrer"],
  ["x-content-type-options", "nosniff"],
  ["cross-origin-opener-policy", "same-origin"],
  ["cross-origin-resource-policy", "same-origin"],
]);

/**
 * The answer to a request that may not come in. The token is in each address and never in a cookie,
 * which a browser would also send to every other server on 127.0.0.1.
 */
export function refusalOf(
  { headers, url }: Request,
  { token, port }: { token: string; port: number },
): Response | undefined {
  const host = headers.get("host") ?? "";
  const own = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).host);
  if (!own.includes(host)) return refuse(403, `The dashboard answers only as ${own.join(" or ")}.`);
  const origin = headers.get("origin");
  if (origin !== null && origin !== `http://${host}`) {
    return refuse(403, "The dashboard doesn't answer other sites.");
  }
  if (isSame(URL.parse(url)?.searchParams.get("token") ?? "", token)) return undefined;
  return refuse(401, "Open the whole address that `lmctl serve start` printed, with its token.");
}

function refuse(status: number, why: string): Response {
  return new Response(`${why}\n`, { status });
}

/**
 * Compares in constant time, so that timing gives no token away. `timingSafeEqual` would do, but
 * `node:crypto` is slow to load.
 */
function isSame(given: string, token: string): boolean {
  let differs = given.length ^ token.length;
  for (let i = 0; i < token.length; i++) differs |= given.charCodeAt(i) ^ token.charCodeAt(i);
  return differs === 0;
}
