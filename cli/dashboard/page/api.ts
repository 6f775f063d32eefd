/** Requests to the relay. */

const TOKEN = new URLSearchParams(location.search).get("token") ?? "";
const NO_ANSWER = "The relay didn't answer. Is `lmctl serve start` still running?";

export type Query = Record<string, string>;

/** A request that was refused, or got no answer. */
class RequestError extends Error {
  readonly kind: "unanswered" | "unauthorized" | "busy" | "refused";

  constructor(kind: RequestError["kind"], message: string) {
    super(message);
    this.kind = kind;
  }
}

export function addressOf(route: string, query: Query): string {
  return `${location.origin}/api/${route}?${new URLSearchParams({ ...query, token: TOKEN })}`;
}

/** Gives a route's answer, or throws a `RequestError`. */
export async function request<Answer>(
  route: string,
  query: Query,
  options?: RequestInit,
): Promise<Answer> {
  const unanswered = (): never => {
    throw new RequestError("unanswered", NO_ANSWER);
  };
  const response = await fetch(addressOf(route, query), options).catch(unanswered);
  const text = await response.text().catch(unanswered);
  if (response.ok) return JSON.parse(text);
  if (response.status === 401) throw new RequestError("unauthorized", text);
  const isJson = response.headers.get("content-type")?.includes("json");
  const { status, message } = isJson ? JSON.parse(text) : { status: "error", message: text };
  throw new RequestError(status === "busy" ? "busy" : "refused", message);
}

export function asRequestError(thrown: unknown): RequestError {
  return thrown instanceof RequestError ? thrown : new RequestError("refused", String(thrown));
}
