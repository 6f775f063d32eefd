import assert from "node:assert/strict";
import { join } from "node:path";
import { FILES } from "../../cli/dashboard/files.ts";
import { ROUTES as ALL_ROUTES } from "../../cli/dashboard/routes.ts";
import manifest from "../../deno.json" with { type: "json" };
import { ROOT, Sandbox } from "../support/sandbox.ts";
import { serve } from "./served.ts";

const ROUTES = [
  "GET /?",
  "GET /api/events?show=teams",
  "POST /api/chat?member=Lead",
  "POST /api/stop?member=Coder",
  "POST /api/refresh?member=Reviewer",
  ...[...FILES.keys()].map((name) => `GET /assets/${name}?`),
];

/** The status of a request written by hand, since `fetch` won't set `Host`. */
async function statusOf(port: number, line: string, headers: Record<string, string>) {
  using connection = await Deno.connect({ hostname: "127.0.0.1", port });
  const body = line.startsWith("POST") ? "hello" : "";
  const fields = Object.entries({ ...headers, "Content-Length": body.length });
  const head = [`${line} HTTP/1.1`, ...fields.map((field) => field.join(": "))].join("\r\n");
  await connection.write(new TextEncoder().encode(`${head}\r\n\r\n${body}`));
  const start = new Uint8Array(12);
  await connection.read(start);
  return Number(new TextDecoder().decode(start).slice(-3));
}

Deno.test("every route needs the token, and refuses a foreign Host or Origin", async () => {
  await using box = await Sandbox.seeded();
  const { port, token } = await serve(box);
  const Host = `127.0.0.1:${port}`;
  const wrong = token.slice(0, -1) + (token.endsWith("0") ? "1" : "0");
  const refusals: [string, Record<string, string>, number][] = [
    ["", { Host }, 401],
    ["&token=", { Host }, 401],
    [`&token=${wrong}`, { Host }, 401],
    [`&token=${token}0`, { Host }, 401],
    ["", { Host, Cookie: `token=${token}` }, 401],
    [`&token=${token}`, { Host: `example.test:${port}` }, 403],
    [`&token=${token}`, { Host: `127.0.0.1.example.test:${port}` }, 403],
    [`&token=${token}`, { Host: "127.0.0.1:1" }, 403],
    [`&token=${token}`, { Host, Origin: "http://example.test" }, 403],
    [`&token=${token}`, { Host, Origin: "http://127.0.0.1:1" }, 403],
    [`&token=${token}`, { Host, Origin: "null" }, 403],
  ];
  for (
    const route of [
      ...ROUTES,
      ...[...ALL_ROUTES.keys()].map((route) => `${route}?`),
      "OPTIONS /api/chat?",
      "GET /nothing?",
    ]
  ) {
    for (const [query, headers, status] of refusals) {
      const what = `${route}${query} ${JSON.stringify(headers)}`;
      assert.equal(await statusOf(port, route + query, headers), status, what);
    }
  }
  assert.equal((await box.json(["cost"])).rows.every(({ turns }) => turns === 1), true);

  for (const route of ROUTES) {
    const status = await statusOf(port, `${route}&token=${token}`, {
      Host,
      Origin: `http://${Host}`,
    });
    assert.equal(status, route.includes("chat") ? 202 : 200, route);
  }
  assert.equal(await statusOf(port, `GET /?token=${token}`, { Host: `localhost:${port}` }), 200);
  assert.equal(await statusOf(port, `GET /api/stop?member=Lead&token=${token}`, { Host }), 404);
});

Deno.test("the page names only its own files, under a strict policy, and sets no cookie", async () => {
  await using box = new Sandbox();
  const { address, token } = await serve(box);
  const found = new Set([address]);
  for (const url of found) {
    const response = await fetch(url);
    assert.equal(response.status, 200, url);
    assert.equal(response.headers.get("set-cookie"), null);
    const policy = response.headers.get("content-security-policy")!;
    assert.match(policy, /^default-src 'none'; script-src 'self'; style-src 'self';/);
    assert.doesNotMatch(policy, /unsafe|\*|http|data:/);
    for (
      const [, named] of (await response.text()).matchAll(/(?:\} ?from ?|href=|src=)"([^$'].*?)"/g)
    ) {
      assert.match(named, new RegExp(`^/assets/[\\w.]+\\?token=${token}$`));
      found.add(new URL(named, address).href);
    }
  }
  assert.equal(found.size, FILES.size);
});

Deno.test("the token is new at each start, and is on stdout alone", async () => {
  await using box = await Sandbox.seeded();
  const { token, relay, post } = await serve(box);
  await post("refresh", "Lead");
  const ps = await box.spawn(join(box.bin, "ps"), ["-ww", "-o", "args=", "-p", `${relay.pid}`])
    .done;
  assert.match(ps.stdout, /serve start/);
  const texts = (folder: string): string[] =>
    [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory, isFile }) =>
      isDirectory ? texts(join(folder, name)) : isFile ? [box.read(join(folder, name))] : []
    );
  const status = await box.ok(["serve", "status", "--json"]);
  for (const text of [...texts(box.root), ps.stdout, relay.stderr, status]) {
    assert.ok(!text.includes(token));
  }
  await relay.end();
  assert.notEqual((await serve(box)).token, token);
});

Deno.test("the page is served the versions of its libraries that it is type-checked against", () => {
  const source = Deno.readTextFileSync(join(ROOT, "cli", "dashboard", "files.ts"));
  const served = new Set(source.match(/npm:(preact|marked)@[\d.]+/g));
  assert.deepEqual(served, new Set([manifest.imports.marked, manifest.imports.preact]));
});
