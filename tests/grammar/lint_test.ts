import assert from "node:assert/strict";
import type { Facts, ModelFacts, ProviderFacts } from "../../grammar/facts.ts";
import { lint } from "../../grammar/lint.ts";
import { parseTeamfile } from "../../grammar/parse.ts";
import * as catalog from "../../providers/catalog.ts";

const ALL = ["read", "edit", "full"] as const;

function provider(models?: Partial<ModelFacts>, rest: Partial<ProviderFacts> = {}): ProviderFacts {
  return {
    models: models &&
      { vendors: [], names: [], anyVendor: false, customEndpoint: false, ...models },
    efforts: ["low", "high"],
    access: ALL,
    delegation: ALL,
    allow: true,
    usage: true,
    ...rest,
  };
}

const providers = new Map([
  ["claude", provider({ vendors: ["anthropic"], names: ["sonnet"] })],
  ["agy", provider({ vendors: ["google", "anthropic"] })],
  ["gemini", provider({ vendors: ["google"] })],
  ["proxied", provider({ vendors: ["openai"], customEndpoint: true })],
  ["open", provider({ anyVendor: true }, { efforts: "any" })],
  ["bare", provider(undefined, { efforts: [], access: ["full"], allow: false, usage: false })],
  ["shy", provider(undefined, { delegation: ["full"], caution: "it can't resume" })],
]);
const facts: Facts = {
  providerNames: [...providers.keys(), "plug"],
  providers,
  broken: new Map([["plug", 'Plugin "plug" threw']]),
  catalog,
  providersOfSession: (id) => id === "old" ? ["gemini"] : [],
  pathKind: (path) => ["notes.md", "~/.ssh"].includes(path) ? "file" : undefined,
};

function lintLines(...lines: string[]) {
  const text = lines.map((line, index) => `_MEMBER_ alias=M${index} provider=${line}`).join("\n");
  return lint(parseTeamfile(text), facts).map(({ severity, message, span }) =>
    `${severity}: ${message} @${text.slice(span.start, span.end)}`
  );
}

const OUTCOMES: [string, ...RegExp[]][] = [
  ["claude model=Sonnet"],
  ["claude model=sonnet[1m]"],
  ["claude model=claude-haiku-4-5-20251001"],
  ["claude model=claude-opus-5[1m] effort=high access=read"],
  ["open model=anthropic/claude-opus-5 effort=whatever"],
  ["bare model=anything access=full allow=ls"],
  ["gemini sessionid=old"],
  ['claude expose="notes.md:rw,80,$A,network" unconfined="git push"'],
  ["claude expose=DB_URL", /^warning: \[M0\] "DB_URL" in expose= does not exist @DB_URL$/],
  ["claude expose=~/.ssh", /^warning: \[M0\] with "~\/.ssh" in expose=, an agent's code can act/],
  ['claude unconfined="npm test"', /^warning: .* in unconfined=, an agent's code runs with all/],
  ["claude access=read unconfined=ls", /^warning: \[M0\] unconfined= has no effect at access=read/],
  ["claude model=x", /^warning: \[M0\] model "x" is unknown to the .*"claude".* \d+ models @x$/],
  ["open model=ollama/mine", /^warning: \[M0\] model "ollama\/mine" is unknown to the/],
  [
    "gemini model=claude-opus-5",
    /^error: M0: model "claude-opus-5" is not offered by provider "gemini".* claude, agy @claude-/,
  ],
  ["gemini model=sonnet", /^error: .* offered by claude @sonnet$/],
  ["proxied model=claude-opus-5", /^warning: \[M0\] model "claude-opus-5" is not offered/],
  ["open model=claude-opus-5", /^warning: \[M0\] model "claude-opus-5" is not offered/],
  ["claude model={{model}}", /^warning: the template placeholder/],
  ["claude effort=max", /^warning: .* can't honour effort "max" @max$/],
  ["bare access=read", /^error: M0: provider "bare" can't enforce access=read @read$/],
  ["bare", /^warning: .* can't enforce the default access, edit @bare$/],
  ["bare access=edit allow=ls", /^warning: .*access=edit @edit$/, /can't honour allow= @ls$/],
  ["claude access=read allow=ls", /^warning: .* no effect at access=read @ls$/],
  ["bare access=full budget=5", /^warning: .* reports no usage.* @5$/],
  ["claude sessionid=old", /^error: .* belongs to provider "gemini".* delete it @old$/],
  ["claude sessiondir=gone", /^warning: .* does not exist @gone$/],
  ["claude sessiondir=notes.md", /^warning: .* is not a folder @notes.md$/],
  ["Cladue model=x", /^error: M0: Invalid provider "Cladue" @Cladue$/],
];
for (const [line, ...expected] of OUTCOMES) {
  Deno.test(`lint finds ${expected.length} problems in provider=${line}`, () => {
    const found = lintLines(line);
    assert.equal(found.length, expected.length, found.join("\n"));
    expected.forEach((pattern, index) => assert.match(found[index], pattern));
  });
}

Deno.test("a broken provider fails only its own members", () => {
  assert.deepEqual(lintLines("claude", "plug"), ['error: M1: Plugin "plug" threw @plug']);
});

Deno.test("a caution is said once, and delegation only matters with teammates", () => {
  assert.deepEqual(lintLines("shy"), ["warning: [M0] shy: it can't resume @shy"]);
  assert.deepEqual(lintLines("shy access=full", "shy"), [
    "warning: [M0] shy: it can't resume @shy",
    `warning: [M1] on provider "shy", a member at access=edit can't call teammates @shy`,
  ]);
});
