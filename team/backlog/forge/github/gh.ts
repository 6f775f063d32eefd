/** Requests to GitHub, through the user's own `gh`. Every text travels as JSON on its input. */
import type { Json } from "../../../../providers/contract.ts";
import { findProgram } from "../../../base/platform/mod.ts";
import { LmctlError } from "../../../error.ts";
import { parseJson } from "../../../json.ts";
import { localTime, sleep } from "../../../time.ts";
import { excerpt } from "../../../words.ts";
import { lookEveryMs } from "../pace.ts";
import { type ClientResult, runClient } from "../run_client.ts";

/** A repository on GitHub. */
export interface Repo {
  owner: string;
  name: string;
}

interface Answer {
  status: number;
  header(name: string): string | undefined;
  body: string;
}

/** With these, gh would print the login, colours or a pager's output, or wait for a person. */
const PLAIN = {
  ...{ GH_DEBUG: undefined, DEBUG: undefined, GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined },
  ...{ GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", NO_COLOR: "1" },
};
const NO_LOGIN_EXIT_CODE = 4;
export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

export class Gh {
  readonly host: string;
  readonly #signal: AbortSignal;
  #changedAt = 0;

  constructor(host: string, signal: AbortSignal) {
    this.host = host;
    this.#signal = signal;
  }

  require(): void {
    if (findProgram("gh")) return;
    throw new LmctlError("not_installed", `Cannot use ${this.host}: \`gh\` is not on PATH`, {
      hint: "install GitHub's CLI from https://cli.github.com, and run `gh auth login`",
    });
  }

  /** Whether gh has a stored login for the host. It asks nobody. */
  async knowsHost(): Promise<boolean> {
    if (!findProgram("gh")) return false;
    return (await this.#run(["config", "get", "user", "--host", this.host])).code === 0;
  }

  /** Gives the data of a query. What doesn't exist is null in it. */
  async query(query: string, variables: object = {}): Promise<Json> {
    const answer = await this.#request(["graphql"], JSON.stringify({ query, variables }));
    const json = parseJson(answer.body);
    const errors = json.list("errors");
    const said = errors.map((error) => error.string("message")).join("; ");
    const isRead = query.startsWith("query") && json.at("data").value &&
      errors.every((error) => error.string("type") === "NOT_FOUND");
    if (answer.status === 200 && json.at("data").value && (errors.length === 0 || isRead)) {
      return json.at("data");
    }
    // An error with no type is GitHub's own trouble, and the request may have been carried out.
    const isRefusal = errors.length > 0 && errors.every((error) => error.string("type"));
    throw this.#failure(answer, said || json.string("message"), isRefusal);
  }

  /** GitHub asks for a second between changes. */
  async mutate(mutation: string, input: object): Promise<Json> {
    await sleep(this.#changedAt + lookEveryMs() / 60 - Date.now(), this.#signal);
    return await this.query(mutation, { input }).finally(() => this.#changedAt = Date.now());
  }

  /** The nodes of a connection that a query began, with those of all its further pages. */
  async allNodes(
    owner: Json,
    { type, field, nodes }: { type: string; field: string; nodes: string },
  ): Promise<Json[]> {
    const query = `query($id: ID!, $after: String) { node(id: $id) { ... on ${type} {
      ${field}(first: 50, after: $after) { ${PAGE_INFO} nodes { ${nodes} } } } } }`;
    const all: Json[] = [];
    for (let page = owner.at(field);;) {
      all.push(...page.list("nodes").filter(({ value }) => value !== null));
      if (!page.boolean("pageInfo.hasNextPage")) return all;
      const variables = { id: owner.string("id"), after: page.string("pageInfo.endCursor") };
      page = (await this.query(query, variables)).at(`node.${field}`);
    }
  }

  /** Gives the body of a REST resource, or undefined if there is none that this login may see. */
  async get(path: string, ...flags: string[]): Promise<string | undefined> {
    const answer = await this.#request([path, ...flags]);
    if (answer.status === 200) return answer.body;
    const error = this.#failure(answer, parseJson(answer.body).string("message"));
    if (error.kind !== "invalid") throw error;
    return undefined;
  }

  /** Since 2.97, gh prints no text with colours in it without a flag that older ones refuse. */
  async getColoured(path: string): Promise<string | undefined> {
    const flag = "--allow-escape-sequences";
    const { stdout: help } = await this.#run(["api", "--help"]);
    return await this.get(path, ...help.includes(flag) ? [flag] : []);
  }

  async #request(args: string[], input?: string): Promise<Answer> {
    this.require();
    const from = input === undefined ? [] : ["--input", "-"];
    const command = ["api", "--include", "--hostname", this.host, ...from, ...args];
    const { code, stdout, stderr } = await this.#run(command, input);
    if (code === NO_LOGIN_EXIT_CODE) throw this.#loginError(`gh isn't logged in to ${this.host}`);
    const [whole, status, headers] = stdout.match(/^HTTP\/\S+ (\d+).*\n([^]*?)^\r\n/m) ?? [];
    const isCutOff = code !== 0 && status === "200" && input === undefined;
    if (!whole || isCutOff) {
      const said = excerpt(stderr.trim().split("\n")[0], 300);
      throw new LmctlError("unreachable", `Cannot reach ${this.host}: ${said}`);
    }
    return {
      status: Number(status),
      header: (name) => headers.match(new RegExp(`^${name}: (.*)`, "im"))?.[1],
      body: stdout.slice(whole.length),
    };
  }

  #run(args: string[], input?: string): Promise<ClientResult> {
    // gh checks for a login on its default host, whichever host it is told to ask.
    const env = { ...PLAIN, GH_HOST: this.host };
    return runClient(["gh", ...args], { peer: this.host, signal: this.#signal, input, env });
  }

  #failure({ status, header }: Answer, message = "", isRefusal = false): LmctlError {
    const said = excerpt(message || `HTTP ${status}`, 500);
    if (status === 401) return this.#loginError(`${this.host} refused gh's login: ${said}`);
    // With no login gh may ask all the same, and GitHub then has a limit of no requests.
    if (header("x-ratelimit-limit") === "0") {
      return this.#loginError(`gh isn't logged in to ${this.host}`);
    }
    if (status === 429 || /rate limit|submitted too quickly/i.test(said)) {
      const reset = header("x-ratelimit-remaining") === "0" && header("x-ratelimit-reset");
      const waitMs = Number(header("retry-after")) * 1000 || lookEveryMs();
      const resetAt = Math.max(Date.now() + waitMs, Number(reset) * 1000);
      const why = `${this.host} limits your requests until ${localTime(resetAt)}: ${said}`;
      return new LmctlError("upstream_throttled", why, { resetAt });
    }
    return isRefusal || (status >= 400 && status < 500)
      ? new LmctlError("invalid", `${this.host} refused: ${said}`)
      : new LmctlError("unreachable", `${this.host} failed: ${said}`);
  }

  #loginError(message: string): LmctlError {
    const hint = `run \`gh auth login --hostname ${this.host}\``;
    return new LmctlError("auth_required", message, { hint });
  }
}

/** The repository in a query's data. GitHub doesn't say whether one is missing or hidden. */
export function repositoryIn(data: Json, { owner, name }: Repo, field = "repository"): Json {
  if (data.at(field).value) return data.at(field);
  throw new LmctlError("invalid", `GitHub has no ${owner}/${name} that gh's login may see`, {
    hint: "`gh auth status` shows who is logged in",
  });
}

/** A list in pieces of at most `size`. */
export function batches<T>(items: readonly T[], size: number): T[][] {
  const length = Math.ceil(items.length / size);
  return Array.from({ length }, (_, n) => items.slice(n * size, (n + 1) * size));
}
