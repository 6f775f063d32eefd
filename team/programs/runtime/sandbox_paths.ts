/** What a provider's process is given so that its member's commands can run in the sandbox. */
import { dirname, join } from "node:path";
import { onDisk } from "../../error.ts";
import { shellWord } from "../../words.ts";
import { pathOfUrl, realPath, replaceFile, textIfExists } from "../../base/platform/mod.ts";

export interface SandboxPaths {
  /** The program for `turn.sandbox.shell`. */
  shell: string;
  /** The folder through which a confined lmctl calls the supervisor. */
  calls: string;
  /** A temporary folder, for a CLI whose sandbox has none of its own. */
  temp: string;
  /** All that a confined `lmctl` reads to start. */
  lmctl: string[];
}

/** The line is the last argument, whichever flags a CLI puts before it. */
const shellScript = (lmctl: string): string =>
  `#!/bin/sh\nfor line; do :; done\nexec ${shellWord(lmctl)} internal-shell "$line"\n`;

export function makeSandboxPaths(
  { scratch, launchers, self }: { scratch: string; launchers: string; self: readonly string[] },
): SandboxPaths {
  const make = (path: string): string => {
    onDisk(`create ${path}`, () => Deno.mkdirSync(path, { recursive: true, mode: 0o700 }));
    return realPath(path);
  };
  // Some CLIs tell a shell's kind by its name.
  const shell = join(make(join(launchers, "shell")), "bash");
  const script = shellScript(join(launchers, "lmctl"));
  if (textIfExists(shell) !== script) replaceFile(shell, script, 0o700);
  const [calls, temp] = ["calls", "tmp"].map((name) => make(join(scratch, name)));
  return { shell, calls, temp, lmctl: [launchers, self[0], ...codeOf(self)] };
}

/** A single binary has no other files. A bundle has its parts, and the source has its packages. */
function codeOf(self: readonly string[]): string[] {
  if (self.length === 1) return [];
  const given = self[self.length - 1];
  const entry = given.startsWith("file:") ? pathOfUrl(given) : given;
  if (!entry.startsWith("/")) return [];
  if (!entry.endsWith(".ts")) return [entry, join(dirname(entry), "parts")];
  const cache = Deno.env.get("DENO_DIR");
  const source = ["cli", "team", "grammar", "providers", "deno.json"];
  return [
    ...source.map((name) => join(entry, "../..", name)),
    ...cache ? [join(cache, "npm")] : [],
  ];
}
