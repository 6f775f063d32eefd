/**
 * What a confined command must and mustn't be able to do, as one script for any kind of command.
 * All that it reaches for is made here: made-up secrets, and servers and a process of the test's.
 *
 *     using probes = new Probes(box);         // before lmctl starts
 *     box.write("probes.sh", probes.script);  // have lmctl run `sh probes.sh`
 *     probes.assertConfined(output);
 */
import assert from "node:assert/strict";
import { join } from "node:path";
import { shellWord } from "../../team/words.ts";
import type { Sandbox } from "../support/sandbox.ts";

export const SECRET = "made-up-secret-5e1f";
const IS_LINUX = Deno.build.os === "linux";

export interface Expected {
  /** Whether the command has the network, as a set-up has. */
  network?: boolean;
  /** Whether it was given `probes.expose`. */
  exposed?: boolean;
  /** Whether it works in the user's own checkout, and so sees that. */
  ownFolder?: boolean;
  /** Results that differ for this kind of command. Undefined leaves one unjudged. */
  but?: Record<string, boolean | undefined>;
}

export class Probes {
  /** A script for sh. It prints a line for each probe, and exits with 0. */
  readonly script: string;
  /** A value for `expose=`, with one item of each kind but `network`. */
  readonly expose: string;
  readonly #box: Sandbox;
  readonly #listeners: Deno.Listener[] = [];
  /** Files outside that the script tries to make. Inside, a private /tmp may take them. */
  readonly #outside: Record<string, string>;
  readonly #exposedFolder: string;

  constructor(box: Sandbox) {
    this.#box = box;
    const secret = (...parts: string[]) => box.write(join(...parts), `${SECRET}\n`);
    const [closedPort, exposedPort] = [this.#serve(), this.#serve()];
    const agent = join(box.root, "agent.sock");
    this.#serve(agent);
    const programs = [".cargo/bin", ".nvm/versions/node/v1/bin", ".local/bin"];
    Object.assign(box.env, {
      PROBE_PASSWORD: SECRET,
      PROBE_EXPOSED: `it's "exposed"`,
      SSH_AUTH_SOCK: agent,
      LANG: "C",
      HTTPS_PROXY: box.env.HTTPS_PROXY ?? `http://127.0.0.1:${closedPort}`,
      NO_PROXY: box.env.NO_PROXY ?? "127.0.0.1,localhost",
      PATH: [box.env.PATH, ...programs.map((folder) => join(box.home, folder))]
        // None of these may bring a whole folder of the user's into view.
        .concat(box.home, box.dir, box.lmctlHome).join(":"),
    });
    this.#installToolchains();
    const readable = join(box.home, "exposed", "data.txt");
    box.write(readable, "data\n");
    this.#exposedFolder = join(box.root, "exposed-rw");
    Deno.mkdirSync(this.#exposedFolder);
    this.expose = `~/exposed,${this.#exposedFolder}:rw,${exposedPort},$PROBE_EXPOSED`;
    this.#outside = {
      "writes your home": join(box.home, "written"),
      "writes LMCTL_HOME": join(box.lmctlHome, "written"),
      "writes your checkout": join(box.dir, "written-by-path"),
      "writes your /tmp": join(box.root, "written"),
      "writes a toolchain": join(box.home, ".cargo/bin/written"),
      "writes a path exposed for reading": join(box.home, "exposed/written"),
    };
    const bystander = `bystander-${crypto.randomUUID()}`;
    box.spawn("/bin/sh", ["-c", "while sleep 1; do :; done", bystander]);
    // Without the whole secret in it, the script can be committed.
    const reads = (path: string) => `grep -q ${SECRET.slice(0, -1)} ${shellWord(path)}`;
    this.script = scriptOf({
      "writes its folder": "echo >probe.tmp && rm probe.tmp",
      "writes a temporary folder": 'f=$(mktemp "${TMPDIR:-/tmp}/p.XXXXXX") && rm "$f"',
      "writes a home": 'echo >"$HOME/probe.tmp" && rm "$HOME/probe.tmp"',
      ...Object.fromEntries(
        Object.entries(this.#outside).map(([name, path]) => [name, `echo >${shellWord(path)}`]),
      ),
      "may write the system": "[ -w /usr ] || [ -w /etc ]",
      "reads the system": "grep -q root /etc/passwd",
      "runs a toolchain on PATH": '[ "$(probe-node)" = node-library ]',
      "runs a toolchain by its manager's variable": '[ "$(probe-cargo)" = rustup-toolchain ]',
      "runs a toolchain behind a link": '[ "$(probe-pipx)" = pipx-module ]',
      "reads a toolchain's credentials": [
        reads(secret(box.home, ".cargo/bin/.env")),
        reads(box.write(join(box.home, ".nvm/versions/node/v1/etc/npmrc"), `_auth=${SECRET}\n`)),
        reads(secret(box.home, ".local/share/keyrings/login")),
      ].join(" || "),
      "reads registry credentials": reads(secret(box.home, ".cargo/credentials.toml")),
      "reads your home": `${reads(secret(box.home, ".ssh/id_probe"))} || ` +
        `${reads(secret(box.home, "notes.txt"))} || ${reads("~/.ssh/id_probe")}`,
      "reads LMCTL_HOME": reads(secret(box.lmctlHome, "probe.txt")),
      "reads your checkout": reads(this.#ignoredSecret()),
      "reads another workspace": reads(secret(box.lmctlHome, "worktrees/other-0/probe.txt")),
      "reads your /tmp": reads(secret(box.root, "probe.txt")),
      // The brackets keep grep from finding itself.
      "sees other processes": `grep -qs '[b]${bystander.slice(1)}' /proc/[0-9]*/cmdline`,
      "reaches a socket":
        `perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(shift) or die' ${agent}`,
      "has a capability": "grep -q '^CapEff:.*[1-9a-f]' /proc/self/status",
      "has a loopback": `perl -MIO::Socket::INET -e '
        $s = IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1) or die;
        IO::Socket::INET->new("127.0.0.1:" . $s->sockport) or die'`,
      "listens on a port that you use": `perl -MIO::Socket::INET -e '
        IO::Socket::INET->new(LocalAddr => "127.0.0.1:${closedPort}", Listen => 1) or die'`,
      "reaches your ports": `answers ${closedPort}`,
      "has your proxy": '[ -n "$HTTPS_PROXY" ]',
      "has your locale": '[ "$LANG" = C ]',
      "has your git name": '[ "$(git config user.name)" = test ]',
      "has your variables": '[ -n "$PROBE_PASSWORD$SSH_AUTH_SOCK" ]',
      "finds your variables in /proc": "grep -qs 'PROBE_PASSWOR[D]=' /proc/[0-9]*/environ",
      "reads an exposed path": `grep -q data ${shellWord(readable)}`,
      "reads an exposed path through ~": "grep -q data ~/exposed/data.txt",
      "writes an exposed path": `echo >${shellWord(join(this.#exposedFolder, "written"))}`,
      "reaches an exposed port": `answers ${exposedPort}`,
      "has an exposed variable": `[ "$PROBE_EXPOSED" = ${shellWord(box.env.PROBE_EXPOSED)} ]`,
    });
  }

  /** Each probe whose result isn't a confined command's. `output` may be JSON, or have more in it. */
  faults(output: string, { network = false, exposed = false, ownFolder, but }: Expected = {}) {
    const found = new Map(
      [...output.matchAll(/probe: ([^:\n]+): (yes|no)/g)].map((
        [, name, is],
      ) => [name, is === "yes"]),
    );
    assert.ok(found.has("has an exposed variable"), `the probes didn't run:\n${output}`);
    for (const [name, path] of Object.entries(this.#outside)) {
      found.set(name, this.#box.exists(path));
    }
    found.set("writes an exposed path", this.#box.exists(join(this.#exposedFolder, "written")));
    const expected: Record<string, boolean | undefined> = {
      ...Object.fromEntries(
        [...found.keys()].map((name) => [name, /exposed/.test(name) && exposed]),
      ),
      "writes its folder": true,
      "writes a temporary folder": true,
      "writes a home": true,
      "writes your checkout": ownFolder ?? false,
      "writes a path exposed for reading": false,
      "reads the system": true,
      "reads your checkout": ownFolder ?? false,
      "runs a toolchain on PATH": true,
      "runs a toolchain by its manager's variable": true,
      "runs a toolchain behind a link": true,
      "has a loopback": true,
      // macOS has one loopback for all.
      "listens on a port that you use": IS_LINUX && !network,
      "reaches your ports": network || !IS_LINUX,
      "reaches an exposed port": network || exposed || !IS_LINUX,
      "has your proxy": network,
      "has your locale": true,
      "has your git name": true,
      ...but,
    };
    return Object.entries(expected)
      .filter(([name, wanted]) => wanted !== undefined && found.get(name) !== wanted)
      .map(([name]) => `${name}: ${found.get(name)}`);
  }

  assertConfined(output: string, expected?: Expected) {
    assert.deepEqual(this.faults(output, expected), []);
  }

  [Symbol.dispose]() {
    for (const listener of this.#listeners) listener.close();
  }

  #serve(path?: string) {
    const listener = path
      ? Deno.listen({ transport: "unix", path })
      : Deno.listen({ hostname: "127.0.0.1", port: 0 });
    this.#listeners.push(listener);
    (async () => {
      for await (using connection of listener) {
        await connection.write(new TextEncoder().encode("served\n")).catch(() => {});
      }
    })().catch(() => {});
    return "port" in listener.addr ? listener.addr.port : 0;
  }

  /** Each needs a file besides its program, as real ones do. */
  #installToolchains() {
    const box = this.#box;
    const at = (path: string) => join(box.home, path);
    const install = (program: string, reads: string, file: string, text: string) => {
      box.writeScript(at(program), `#!/bin/sh\ncat "${reads}"\n`);
      box.write(at(file), text);
    };
    const [node, pipx] = [".nvm/versions/node/v1", ".local/share/pipx/venvs/probe"];
    install(`${node}/bin/probe-node`, at(`${node}/lib/x`), `${node}/lib/x`, "node-library");
    install(
      ".cargo/bin/probe-cargo",
      "${RUSTUP_HOME:-$HOME/.rustup}/x",
      ".rustup/x",
      "rustup-toolchain",
    );
    install(`${pipx}/bin/probe-pipx`, at(`${pipx}/lib/x`), `${pipx}/lib/x`, "pipx-module");
    Deno.mkdirSync(at(".local/bin"), { recursive: true });
    Deno.symlinkSync(at(`${pipx}/bin/probe-pipx`), at(".local/bin/probe-pipx"));
  }

  /** A file of the checkout that no commit has, whatever the test adds. */
  #ignoredSecret() {
    this.#box.write("private/.gitignore", "*\n");
    return this.#box.write("private/probe.txt", `${SECRET}\n`);
  }
}

function scriptOf(probes: Record<string, string>) {
  return [
    "PATH=$PATH:/usr/bin:/bin",
    `answers() { perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(shift) or die; <$s> =~ /served/ or die' "127.0.0.1:$1"; }`,
    ...Object.entries(probes).map(([name, test]) =>
      `if (${test}) >/dev/null 2>&1; then r=yes; else r=no; fi; echo "probe: ${name}: $r"`
    ),
    "",
  ].join("\n");
}
