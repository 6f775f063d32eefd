/**
 * A stand-in for GitHub. The real gh reaches it through a Unix socket, from a namespace with no
 * network. git reaches its bare repositories over TLS, through a proxy on loopback.
 */
import assert from "node:assert/strict";
import { join } from "node:path";
import { findProgram } from "../../../team/base/platform/programs.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { Api } from "./api.ts";
import { Hub, REPO, VIEWER } from "./hub.ts";
import { installProgram } from "./install.ts";
import { serveProxy } from "./proxy.ts";

/** A made-up login. It has no well-known shape, so only lmctl's own care keeps it out of sight. */
export const TOKEN = "made-up-login-4f7c1e9b2d";

/** With `lose` a request is carried out and then fails, and with `stall` it then hangs. */
export type Trouble = "fail" | "hang" | "lose" | "stall" | "limit" | "secondary" | "expired";

export interface Asked {
  /** `git-upload-pack`, `git-receive-pack`, a REST path, or a GraphQL document. */
  what: string;
  isGit: boolean;
  at: number;
}

/** The start of a command line that runs a program with no network. */
export const OFFLINE = Deno.build.os === "linux"
  ? [findProgram("bwrap")!, "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
  : [];

const GH = await installProgram("gh");

export class GitHubStandIn extends Hub {
  readonly asked: Asked[] = [];
  /** What GitHub would have refused, or the stand-in couldn't do. A test ends with none. */
  readonly faults: string[] = [];
  /** Decides what goes wrong with a request. The answer waits for it. */
  trouble?: (asked: Asked) => Trouble | undefined | void | Promise<Trouble | undefined | void>;
  /** When the latest rate limit lifts. */
  limitedUntil = 0;
  readonly #api: Api;
  readonly #closing = Promise.withResolvers<void>();
  readonly #servers: AsyncDisposable[] = [];
  #proxy = "";

  constructor(readonly host = "github.localhost") {
    super(Deno.realPathSync(Deno.makeTempDirSync({ prefix: "lmctl-github-" })));
    this.#api = new Api(this, `https://${host}`);
    const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(this.root, name));
    const args = [
      ...["req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"],
      ...["-subj", `/CN=${host}`, "-addext", `subjectAltName=DNS:${host}`],
      ...["-keyout", key, "-out", cert],
    ];
    assert.ok(new Deno.Command("openssl", { args }).outputSync().success);
    const onListen = () => {};
    const tls = { key: Deno.readTextFileSync(key), cert: Deno.readTextFileSync(cert) };
    const answer = (request: Request) => this.#answer(request);
    const git = Deno.serve({ hostname: "127.0.0.1", port: 0, ...tls, onListen }, answer);
    const proxy = serveProxy({ hostname: "127.0.0.1", port: git.addr.port });
    this.#proxy = proxy.url;
    this.#servers.push(proxy, git, Deno.serve({ path: join(this.root, "api"), onListen }, answer));
  }

  url(name = REPO) {
    return `https://${this.host}/${name}.git`;
  }

  /** Gives a sandbox gh with a login, and pushes its `main` to the stand-in as `origin`. */
  async connect(box: Sandbox, { login = "variable" }: { login?: "variable" | "stored" } = {}) {
    box.program("gh", ["env", "GH_TELEMETRY=false", "GH_NO_UPDATE_NOTIFIER=1", ...OFFLINE, GH]);
    const config = join(box.home, ".config/gh");
    box.write(`${config}/config.yml`, `version: "1"\nhttp_unix_socket: ${this.root}/api\n`);
    const stored = `${this.host}:\n  user: ${VIEWER}\n  oauth_token: ${TOKEN}\n`;
    if (login === "stored") box.write(`${config}/hosts.yml`, stored);
    else Object.assign(box.env, { GH_HOST: this.host, GH_TOKEN: TOKEN });
    Object.assign(box.env, { LMCTL_LOOK_SECONDS: "1", GIT_CONFIG_NOSYSTEM: "1" });
    await box.git(["config", "--global", "http.proxy", this.#proxy]);
    await box.git(["config", "--global", "http.sslCAInfo", join(this.root, "cert.pem")]);
    await box.git(["push", "-q", this.repo.dir, "main"]);
    await box.git(["remote", "add", "origin", this.url()]);
    await box.git(["fetch", "-q", "origin"]);
    await box.git(["branch", "-q", "--set-upstream-to=origin/main"]);
    this.asked.length = 0;
  }

  async [Symbol.asyncDispose]() {
    this.#closing.resolve();
    for (const server of this.#servers) await server[Symbol.asyncDispose]();
    await Deno.remove(this.root, { recursive: true });
    assert.deepEqual(this.faults, []);
  }

  async #answer(request: Request) {
    const url = new URL(request.url.replace(/^http\+unix:/, "http:"));
    const headers = request.headers;
    url.host = headers.get("host") ?? url.host;
    const isGit = url.pathname.includes(".git/");
    const body = await request.bytes().catch(() => undefined);
    // A client that was killed after its headers can also leave an empty body.
    const isCut = !body || body.length < Number(headers.get("content-length"));
    if (isCut) return new Response("The client has gone", { status: 400 });
    try {
      assert.equal(url.hostname.replace(/^api\./, ""), this.host);
      const graphql = url.pathname.endsWith("/graphql") &&
        JSON.parse(new TextDecoder().decode(body));
      const what = graphql ? graphql.query : isGit ? url.pathname.split("/").at(-1)! : url.pathname;
      const asked = { what, isGit, at: Date.now() };
      this.asked.push(asked);
      const trouble = await this.trouble?.(asked);
      if (trouble && trouble !== "lose" && trouble !== "stall") {
        return await this.#fail(trouble, graphql);
      }

      if (graphql && !headers.has("authorization")) {
        const limit = { "x-ratelimit-limit": "0", "x-ratelimit-remaining": "0" };
        const message = "API rate limit exceeded for 127.0.0.1.";
        return Response.json({ message }, { status: 403, headers: limit });
      }

      let response: Response;
      if (isGit) response = await this.#git(request, url, body);
      else if (what.startsWith("/signed-logs/")) {
        response = this.#api.log(Number(what.split("/")[2]));
      } else if (!headers.get("authorization")?.endsWith(TOKEN)) {
        response = await this.#fail("expired");
      } else {response = graphql
          ? await this.#api.graphql(graphql)
          : this.#api.rest(request.method, url);}
      return trouble ? await this.#fail(trouble === "lose" ? "fail" : "hang") : response;
    } catch (thrown) {
      this.faults.push(String(thrown));
      return new Response(String(thrown), { status: 500 });
    }
  }

  async #fail(trouble: Trouble, isGraphql = false) {
    if (trouble === "hang") await this.#closing.promise;
    if (trouble === "expired") {
      return Response.json({ message: "Bad credentials" }, { status: 401 });
    }
    if (trouble !== "limit" && trouble !== "secondary") {
      return new Response("<html>Bad Gateway</html>", { status: 502 });
    }
    const reset = Math.ceil(Date.now() / 1000) + 2;
    this.limitedUntil = trouble === "limit" ? reset * 1000 : Date.now() + 2000;
    if (trouble === "secondary") {
      const message = "You have exceeded a secondary rate limit.";
      return Response.json({ message }, { status: 403, headers: { "retry-after": "2" } });
    }
    const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(reset) };
    const message = "API rate limit exceeded for user ID 1.";
    return isGraphql
      ? Response.json({ errors: [{ type: "RATE_LIMITED", message }] }, { headers })
      : Response.json({ message }, { status: 403, headers });
  }

  /** Anyone may fetch, and a push needs the login. */
  async #git({ method, headers }: Request, url: URL, body: Uint8Array) {
    const login = atob(headers.get("authorization")?.replace("Basic ", "") ?? "");
    if (url.href.includes("git-receive-pack") && !login.endsWith(`:${TOKEN}`)) {
      return new Response("", {
        status: 401,
        headers: { "www-authenticate": 'Basic realm="git"' },
      });
    }
    const env = {
      ...this.repo.env,
      ...{ GIT_PROJECT_ROOT: this.root, GIT_HTTP_EXPORT_ALL: "1", REMOTE_USER: VIEWER },
      ...{ REQUEST_METHOD: method, PATH_INFO: url.pathname, QUERY_STRING: url.search.slice(1) },
      CONTENT_TYPE: headers.get("content-type") ?? "",
      HTTP_CONTENT_ENCODING: headers.get("content-encoding") ?? "",
      GIT_PROTOCOL: headers.get("git-protocol") ?? "",
    };
    const stdio = { stdin: "piped", stdout: "piped", stderr: "null" } as const;
    const child = new Deno.Command("git", { args: ["http-backend"], clearEnv: true, env, ...stdio })
      .spawn();
    const [{ stdout }] = await Promise.all([
      child.output(),
      new Blob([body]).stream().pipeTo(child.stdin).catch(() => {}),
    ]);
    const head = new TextDecoder("latin1").decode(stdout.subarray(0, 1000)).split("\r\n\r\n")[0];
    const fields = new Headers(head.split("\r\n").map((line) => line.split(": ")));
    const status = parseInt(fields.get("status") ?? "200");
    return new Response(stdout.subarray(head.length + 4), { status, headers: fields });
  }
}
