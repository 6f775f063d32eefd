/** The same probes, run as each kind of command and as each kind of user. */
import assert from "node:assert/strict";
import type { Repository } from "../support/repository.ts";
import { type Expected, Probes } from "./probes.ts";
import { confinedProject, IS_LINUX, prepare, USERS } from "./project.ts";

/** It fails, so that lmctl shows its output, which is one line, so that none is cut. */
const SHOW = "sh probes.sh | tr '\\n' ' '; exit 1\n";
const SET_UP = { network: true, but: { "reads registry credentials": true } };

interface Kind {
  keys: string;
  files?: Record<string, string>;
  run?(box: Repository): Promise<string>;
  expected?: Expected;
}

const KINDS: Record<string, Kind> = {
  "a check": { keys: 'check="sh show.sh"' },
  "a check in a member's own folder": {
    keys: 'check="sh show.sh" rounds=1',
    run: async (box) => {
      await box.ok(["seed", "team.lmctl"]);
      return await box.fails(["chat", "team.lmctl:Coder", "!write done.txt yes"]);
    },
    expected: { ownFolder: true },
  },
  "a hook": { keys: "check=true", files: { ".git/hooks/pre-commit": "#!/bin/sh\nsh show.sh\n" } },
  "the gate's set-up": { keys: 'check=true setup="sh show.sh"', expected: SET_UP },
  "a task's set-up": {
    keys: 'check=true setup="sh there.sh"',
    files: { "there.sh": "#!/bin/sh\ncase $(pwd) in */worktrees/*) sh show.sh;; esac\n" },
    run: async (box) => {
      await box.run(["task", "run"]);
      return await box.ok(["task", "show", "a", "--json"]);
    },
    expected: SET_UP,
  },
};

async function faultsOf(
  kind: Kind,
  { user = USERS[0], expose = (_: Probes) => "", sandbox = "true" },
  expected: Expected = {},
) {
  await using box = await confinedProject({ "show.sh": SHOW });
  using probes = new Probes(box);
  box.env.LMCTL_SANDBOX = sandbox;
  box.write("probes.sh", probes.script);
  for (const [name, text] of Object.entries(kind.files ?? {})) box.writeScript(name, text);
  await prepare(box, `${kind.keys} expose="${expose(probes)}"`, { user });
  const output = await (kind.run?.(box) ?? box.fails(["task", "run"]));
  return probes.faults(output, { ...kind.expected, ...expected });
}

for (const [name, kind] of Object.entries(KINDS)) {
  for (const user of USERS) {
    Deno.test(`${name} is confined, for ${user}`, async () => {
      assert.deepEqual(await faultsOf(kind, { user }), []);
    });

    Deno.test(`${name} gets the paths, port and variable in expose=, for ${user}`, async () => {
      const expose = (probes: Probes) => probes.expose;
      assert.deepEqual(await faultsOf(kind, { user, expose }, { exposed: true }), []);
    });
  }

  Deno.test(`${name} gets the network and no more with expose=network`, async () => {
    assert.deepEqual(await faultsOf(kind, { expose: () => "network" }, { network: true }), []);
  });

  Deno.test(`${name} fails the probes without the sandbox`, async () => {
    const faults = await faultsOf(kind, { sandbox: "false" });
    const some = ["writes your home", "reads your home", "reads LMCTL_HOME", "reaches a socket"];
    const ofLinux = IS_LINUX ? ["sees other processes", "finds your variables in /proc"] : [];
    for (const probe of [...some, ...ofLinux, "has your variables"]) {
      assert.ok(faults.includes(`${probe}: true`), probe);
    }
  });
}
