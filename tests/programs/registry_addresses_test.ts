/** What a set-up with no logins gets of the user's settings. */
import assert from "node:assert/strict";
import { parse } from "npm:smol-toml@1.9.1";
import { addressesIn, withoutLogin } from "../../team/programs/sandbox/registry_addresses.ts";

const SECRET = "made-up-secret";

Deno.test("pip keeps every line of a list, however the file was typed", () => {
  const settings = [
    "[global]",
    "  extra_index_url:",
    `#   https://${SECRET}@old/simple`,
    `    https://me:${SECRET}@one/simple`,
    "",
    "    ~/wheels",
    `  proxy = http://me:${SECRET}@proxy`,
    "  trusted-host =",
    "    a.corp:8080",
    `  client-cert = ${SECRET}`,
    `    ${SECRET}`,
  ];
  for (const lineEnd of ["\n", "\r\n"]) {
    assert.equal(
      addressesIn(".pip/pip.conf", settings.join(lineEnd)),
      "[global]\n  extra_index_url:\n    https://one/simple\n    ~/wheels\n" +
        "  trusted-host =\n    a.corp:8080\n",
    );
  }
});

Deno.test("uv's settings are still TOML, with their lists whole", () => {
  const settings = `find-links = [
  # ours isn't ${SECRET}
  "https://me:${SECRET}@[::1]/w",#${SECRET}

  './wheels',
]
no-build-package = [
  "url ${SECRET}",
]
publish-token = "${SECRET}"
index = [
  { name = "a", url = "https://a/simple?key=${SECRET}" },
]
[pip]
no-index = true`;
  assert.deepEqual(structuredClone(parse(addressesIn(".config/uv/uv.toml", settings)!)), {
    "find-links": ["https://[::1]/w", "./wheels"],
    index: [{ name: "a", url: "https://a/simple" }],
    pip: { "no-index": true },
  });
});

Deno.test("pnpm's YAML keeps its registries alone", () => {
  const kept = "registry: https://a/\nregistries:\n  '@b': https://b/\n";
  assert.equal(addressesIn(".config/pnpm/config.yaml", `${kept}other:\n  url: ${SECRET}\n`), kept);
});

Deno.test("a login is left out even if it is misspelt or inside an address's setting", () => {
  for (
    const [name, login] of [
      [".npmrc", `//a/:_authToken=${SECRET}`],
      [".npmrc", `https://a/:_authToken=${SECRET}`],
      [".npmrc", `registry:_authToken=${SECRET}`],
      [".yarnrc", `"https://a/:_authToken" "${SECRET}"`],
      [".cargo/config.toml", `registry = { default = "a", token = "${SECRET}" }`],
      [".pip/pip.conf", `index-url = https://b/\n  password = ${SECRET}`],
    ]
  ) {
    assert.equal(addressesIn(name, `url = "https://a/"\n${login}\n`), 'url = "https://a/"\n');
    assert.equal(addressesIn(name, `[section]\n${login}\n`), undefined);
  }
  const token = "Ab1cdEf2ghIj3klMn4op";
  assert.equal(
    withoutLogin(`https://a/${token},https://b/${token}#c`),
    "https://a/withheld,https://b/withheld#c",
  );
});
