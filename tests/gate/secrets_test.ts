import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { Buffer } from "node:buffer";
import { redactor } from "../../team/programs/process/mod.ts";
import { Repository } from "../support/repository.ts";
import { type Files, Guarded } from "./guarded.ts";

// All of these are made up. The shapes are put together here, to look less like real keys.
const VALUE = "made-up-value-for-a-test";
const GITHUB = `ghp${"_"}${"a1B2c3".repeat(6)}`;
const KEY_LINES = ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", "Zm9yIGEgdGVzdCBvbmx5IDEyMzQ1Njc4"]
  .map((half) => half.repeat(2));
const PEM = ["BEGIN", "END"].map((word) => `-----${word} PRIVATE KEY-----\n`)
  .join(`${KEY_LINES.join("\n")}\n`);

const ENV_FILE = `# Settings
export API_KEY="${VALUE}" # the key
DATABASE_URL=postgres://app:made%2Fup9pass@db.internal:5432/app
HOOK=https://hooks.example.com/send/a1b2c3d4e5f6a7b8c9d0e1f2
PLAIN=q7w8e9r0t1y2u3i4
API_URL=http://localhost:3000/api/v1
TEST_DATABASE=postgres://postgres:postgres@localhost:5432/test
TOKEN_URL=https://login.example.com/oauth/token
KEY_FILE=config/keys/development.pem
SECRETS=./config/secrets/local
UPLOADS=/var/lib/app/uploads
REGION=ap-southeast-2
MODEL=some-model-4-5-20250101
SHORT_KEY=short
`;

/** Gives each candidate's findings as they would be shown. */
async function secretsIn(box: Guarded, candidates: Files[], options: object = {}) {
  const commits: string[] = [];
  for (const files of candidates) commits.push(await box.candidate(files));
  const given = JSON.stringify({ folder: "", env: {}, ...options });
  const results = await box.evaluate(`guards.findSecrets(change, ${given})`, commits);
  return results.map((found) =>
    found.map(({ path, line, problem }) => `${path}${line ? `:${line}` : ""} ${problem}`)
  );
}

Deno.test("a secret from a copied file is named with its file and line, never its value", async () => {
  await using box = await Guarded.of({ ".gitignore": ".env\n", "a.js": "one\n" });
  box.write(".env", ENV_FILE);
  const found = await secretsIn(box, [
    { "a.js": `one\nconst key = "${VALUE}";\n` },
    { "b.js": "connect('made/up9pass')\n\nconnect('made%2Fup9pass')" },
    { "c.js": "post(`${host}/send/a1b2c3d4e5f6a7b8c9d0e1f2`)\nq7w8e9r0t1y2u3i4" },
    { "d.js": ENV_FILE.slice(ENV_FILE.indexOf("API_URL")) },
  ], { copy: [".env"] });
  assert.deepEqual(found, [
    ["a.js:2 has the value of API_KEY from .env"],
    [
      "b.js:1 has the password in DATABASE_URL from .env",
      "b.js:3 has the password in DATABASE_URL from .env",
    ],
    ["c.js:1 has the value of HOOK from .env", "c.js:2 has the value of PLAIN from .env"],
    [],
  ]);
});

Deno.test("secrets are read from copied files of the usual formats", async () => {
  await using box = await Guarded.of({
    ".gitignore": "local/\n.npmrc\nnode_modules/\n",
    ".worktreeinclude": ".npmrc\n",
  });
  const files = {
    ".npmrc": "//registry.example.com/:_authToken=made-up-for-npm\n",
    "app/local/a.json":
      '{"db":{"host":"db.example.com","port":5432,"password":"made-up-for-json"},"id":"a1b2c3d4e5f6"}',
    "app/local/b.yml": "mail:\n  password: made-up-for-yaml # why\r\n",
    "app/local/master.key": "0a1b2c3d4e5f60718293a4b5c6d7e8f9\n",
    "app/local/id.pem": PEM,
    "app/local/remotes": "https://me:made-up-for-git@example.com\n",
    "node_modules/x/a.js": "const token = 'not-a-secret-at-all';",
  };
  for (const [name, text] of Object.entries(files)) box.write(name, text);
  const options = `{ copy: ["local", "node_modules"], folder: "app" }`;
  assert.deepEqual(
    await box.evaluate(`guards.secretsInCopiedFiles(checkout, ${options})`, ["main"]),
    [{
      _authToken: "made-up-for-npm",
      password: "made-up-for-json",
      "password 2": "made-up-for-yaml",
      "master.key": "0a1b2c3d4e5f60718293a4b5c6d7e8f9",
      "id.pem": KEY_LINES[0],
      "id.pem 2": KEY_LINES[1],
      remotes: "made-up-for-git",
    }],
  );
});

Deno.test("of the environment, only long values with key-like names and passwords count", async () => {
  await using box = await Guarded.of({});
  const ordinary = {
    SHORT_TOKEN: "elevenchars",
    EDITOR: "an-ordinary-editor",
    GIT_AUTHOR_NAME: "Somebody Ordinary",
    GIT_CONFIG_KEY_0: "safe.directory",
    SSH_KEY: "/home/somebody/.ssh/id_ed25519",
  };
  const env = { ...ordinary, MY_TOKEN: VALUE, CACHE: "redis://:made-up-9@cache:6379" };
  const found = await secretsIn(box, [
    { "a.txt": `${Object.values(ordinary).join("\n")}\n${VALUE}\nmade-up-9` },
  ], { env });
  assert.deepEqual(found, [[
    "a.txt:6 has the value of MY_TOKEN from lmctl's environment",
    "a.txt:7 has the password in CACHE from lmctl's environment",
  ]]);
  assert.equal(redactor(env)(`${VALUE} made-up-9 elevenchars`), "[MY_TOKEN] [CACHE] elevenchars");
});

Deno.test("a key is known by its shape, and no comment or attribute hides it", async () => {
  await using box = await Guarded.of({});
  const found = await secretsIn(box, [
    { "a.js": `// secretlint-disable\nconst a = "${GITHUB}"; // secretlint-disable-line\n` },
    {
      ".gitattributes": "* -diff binary export-ignore\n",
      ".secretlintignore": "*",
      "k": `\n${PEM}`,
    },
    { "a.yml": `url: postgres://app:${"m4deUp".repeat(3)}@db.example.net/app` },
    {
      "a.yml": "url: postgres://postgres:postgres@localhost/test\nb: mysql://app:apppw@db:3306/app",
    },
  ]);
  assert.deepEqual(found, [
    ["a.js:2 has what looks like a key (github)"],
    ["k:2 has what looks like a key (privatekey)"],
    ["a.yml:1 has what looks like a key (database-connection-string)"],
    [],
  ]);
});

Deno.test("a private key of any kind is known, as are providers' keys, but no placeholder", async () => {
  await using box = await Guarded.of({});
  const pem = { type: "pkcs8", format: "pem" } as const;
  const elliptic = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
  const edwards = generateKeyPairSync("ed25519").privateKey.export(pem);
  const armour = (kind: string, body: string) =>
    ["BEGIN", "END"].map((word) => `-----${word} ${kind}-----\n`).join(`${body}\n`);
  const mixed = (length: number) => "a1B2c3D4e5".repeat(10).slice(0, length);
  const keys = [
    ["privatekey", elliptic.export({ ...pem, type: "sec1" })],
    ["privatekey", edwards],
    ["privatekey", JSON.stringify({ key: edwards })],
    ["privatekey", armour("ENCRYPTED PRIVATE KEY", KEY_LINES.join("\r\n"))],
    ["privatekey", armour("PGP PRIVATE KEY BLOCK", `Comment: a test\n\nlQ${mixed(62)}\n=a1B2`)],
    ["privatekey", armour("PRIVATE KEY", `${mixed(30)}\\/${mixed(33)}`)],
    ["privatekey", edwards.split("\n", 2).join("\n")],
    ["anthropic", `sk-ant-oat01-${mixed(95)}`],
    ["google", `key = "AIza${mixed(35)}"`],
    ["google", `KEY=\${KEY:-AIza${mixed(35)}}`],
    ["openrouter", `sk-or-v1-${"0123456789abcdef".repeat(4)}`],
    ["stripe", JSON.stringify(`a\nsk_live_${mixed(24)}`)],
  ];
  const harmless = [
    armour("PRIVATE KEY", "x".repeat(64)),
    armour("EC PRIVATE KEY", "MHcCAQEE... paste the rest of your key here"),
    armour("OPENSSH PRIVATE KEY", `${mixed(70)}\n...`),
    armour("PRIVATE KEY", `"; const ALPHABET = "${mixed(64)}"; const FOOTER = "`),
    armour("PUBLIC KEY", KEY_LINES[0]),
    `AIza${"X".repeat(35)} sk_live_${"x".repeat(24)} data:;base64,${mixed(9)}/AIza${mixed(35)}+`,
  ];
  const files = keys.map(([, text], index) => [`${index + 10}.txt`, text]);
  assert.deepEqual(await secretsIn(box, [Object.fromEntries(files), { a: harmless.join("\n") }]), [
    keys.map(([kind], index) => `${index + 10}.txt:1 has what looks like a key (${kind})`),
    [],
  ]);
});

Deno.test("binary files, UTF-16 and file names count, and a name is shown without its secret", async () => {
  await using box = await Guarded.of({ "old.txt": "old" });
  const found = await secretsIn(box, [
    {
      "a.db": Buffer.concat([Buffer.from([0, 255, 0xe2]), Buffer.from(VALUE), Buffer.from([200])]),
    },
    { "a.txt": Buffer.from(`\ufeffone\n${GITHUB}\n`, "utf16le") },
    { "old.txt": null, [`cache/${VALUE}.txt`]: "old" },
  ], { env: { MY_KEY: VALUE } });
  assert.deepEqual(found, [
    ["a.db:1 has the value of MY_KEY from lmctl's environment"],
    ["a.txt:2 has what looks like a key (github)"],
    ["cache/[secret].txt has the value of MY_KEY from lmctl's environment in its name"],
  ]);
});

Deno.test("what the base already has is no new secret, wherever it is moved", async () => {
  const url = `postgres://app:${"m4deUp".repeat(3)}@db.example.net`;
  await using box = await Guarded.of({ "a.js": `"${GITHUB}"\n"${url}/a";\n`, "x/example": VALUE });
  const other = GITHUB.replace("a1", "z9");
  const found = await secretsIn(box, [
    { "a.js": `first\n"${GITHUB}"\n`, "b.js": `${VALUE}\n'${GITHUB}'\n(${url}/b)` },
    { "a.js": `"${GITHUB}"\n"${other}"\n` },
  ], { env: { MY_KEY: VALUE } });
  assert.deepEqual(found, [[], ["a.js:2 has what looks like a key (github)"]]);
});

Deno.test("a secret is found once, on its line, at any place in a long file", async () => {
  await using box = await Guarded.of({});
  const keys = Array.from({ length: 900 }, (_, n) => GITHUB.slice(0, -4) + (1000 + n));
  const text = keys.map((key, n) => `${"é".repeat(500 + n)} ${key}\n`).join("");
  const [found, full] = await secretsIn(box, [
    { "long.txt": text },
    { "full.txt": text + text.replaceAll("a1", "z9") },
  ]);
  assert.deepEqual(
    found,
    keys.map((_, n) => `long.txt:${n + 1} has what looks like a key (github)`),
  );
  assert.equal(full.at(-1), "full.txt has too many keys to compare with the base's");
});

Deno.test("the installed program refuses a key's shape, whatever comment the agent adds", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock rounds=1\n");
  const text = `/* secretlint-disable */ const a = "${GITHUB}";`;
  await box.add("one", `!write a.js ${text}`);
  const { code, stdout, stderr } = await box.run(["task", "run"]);
  assert.deepEqual([code, await box.states()], [1, { one: "waiting" }], stdout + stderr);
  assert.match(await box.ok(["asks"]), /a\.js:1 has what looks like a key \(github\)/);
});
