/**
 * V8 compiles a function when it is first called, and Deno's own cache has only a program's top
 * level. A command runs most of its functions once, so it would spend a quarter of its time
 * compiling them. An install therefore runs a few commands, and keeps what V8 compiled for those.
 */
import { join } from "node:path";
import { denoArguments } from "../team/base/platform/deno_arguments.ts";
import { isGone } from "../team/base/platform/paths.ts";
import { findProgram } from "../team/base/platform/programs.ts";

const COMMANDS = [["seed"], ["chat", "Lead", "Hello"], ["chat", "Lead", "Again"], ["health"]];

/** It answers at once, and is the only provider that those commands can find. */
const STAND_IN = `#!/bin/sh
for word; do case $last in --resume | --session-id) session=$word ;; esac; last=$word; done
while read -r line; do :; done
echo '{"type":"system","subtype":"init","session_id":"'$session'"}
{"type":"assistant","message":{"id":"1","content":[{"type":"text","text":"Hi"}],"usage":{}}}
{"type":"result","is_error":false,"result":"Hi","total_cost_usd":0}'
`;

/**
 * A module that runs a script from its own folder, with the script's cache. The script is a function
 * of that folder's URL. V8 compiles it afresh if the cache is empty, or from another version.
 */
export function cachedStart(name: string): string {
  return `const url = new URL("${name}", import.meta.url);
const reading = Promise.all([Deno.readTextFile(url), Deno.readFile(new URL(url + ".cache"))]);
const { default: vm } = await import("node:vm");
const [source, cachedData] = await reading;
export const script = new vm.Script(source, {
  filename: url.href,
  cachedData,
  importModuleDynamically: vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
});
script.runInThisContext()(url);
`;
}

/** Writes the cache of a script in `folder`'s parts, which the part `start` runs. */
export async function fillCache(
  folder: string,
  { script, start }: { script: string; start: string },
): Promise<void> {
  const cache = join(folder, "parts", `${script}.cache`);
  if (isGone(cache)) Deno.writeTextFileSync(cache, "");
  const home = Deno.makeTempDirSync({ dir: folder });
  const [entry, draft] = [`${home}.js`, join(home, "cache")];
  try {
    Deno.writeTextFileSync(
      entry,
      `import { script } from "./parts/${start}";
addEventListener("unload", () => Deno.writeFileSync("cache", script.createCachedData()));`,
    );
    Deno.writeTextFileSync(join(home, "team.lmctl"), "_MEMBER_ alias=Lead provider=claude\n");
    Deno.writeTextFileSync(join(home, "claude"), STAND_IN, { mode: 0o755 });
    for (const name of ["ps", "kill", "bwrap", "socat"]) {
      const path = findProgram(name);
      if (path) Deno.symlinkSync(path, join(home, name));
    }
    // Each run starts from the last one's cache. One that fails has only compiled less.
    for (const words of COMMANDS) {
      await new Deno.Command(Deno.execPath(), {
        args: [...denoArguments(entry), ...words],
        cwd: home,
        clearEnv: true,
        env: { HOME: home, PATH: home, DENO_NO_UPDATE_CHECK: "1" },
        stdin: "null",
      }).output();
      using file = Deno.openSync(draft);
      file.syncSync();
      Deno.renameSync(draft, cache);
    }
  } finally {
    for (const path of [entry, home]) Deno.removeSync(path, { recursive: true });
  }
}
