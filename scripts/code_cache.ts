/**
 * V8 compiles a function when it is first called, and Deno's own cache has only a program's top
 * level. A command runs most of its functions once, so it would spend a quarter of its time
 * compiling them. An install therefore runs a few commands, and keeps what V8 compiled for those.
 */
import { join } from "node:path";
import { denoArguments } from "../team/base/platform/deno_arguments.ts";
import { isGone } from "../team/base/platform/paths.ts";
import { findProgram } from "../team/base/platform/programs.ts";

/** A start reads a whole cache, so commands that run turns don't share one with the others. */
const COMMANDS = {
  chat: [["seed"], ["chat", "Lead", "Hello"]],
  task: [["task", "add", "--for=Coder", "!write a.txt a"], ["task", "run"], ["task", "list"]],
  other: [
    ...["health", "tail Lead", "status", "team create work -m one,two"],
    ...["team send Hello -t work --from one --to two", "team receive -t work --as two"],
  ].map((line) => line.split(" ")),
};

const TEAM = `_MEMBER_ alias=Lead provider=claude
_MEMBER_ alias=Coder provider=mock check=true
`;

/** It answers at once, and is the only provider's program that those commands can find. */
const STAND_IN = `#!/bin/sh
for word; do case $last in --resume | --session-id) session=$word ;; esac; last=$word; done
while read -r line; do :; done
echo '{"type":"system","subtype":"init","session_id":"'$session'"}
{"type":"assistant","message":{"id":"1","content":[{"type":"text","text":"Hi"}],"usage":{}}}
{"type":"result","is_error":false,"result":"Hi","total_cost_usd":0}'
`;

/**
 * A module that runs a script from its own folder, with the script's cache. The script is a function
 * of its own URL. V8 compiles it afresh if the cache is empty, or from another version.
 */
export function cachedStart(name: string): string {
  return `const url = new URL("${name}", import.meta.url);
const [word] = Deno.args;
const kind = word === "task" ? "task" : /^(chat|seed)$/.test(word) ? "chat" : "other";
const cache = new URL(url + "." + kind);
const reading = Promise.all([Deno.readTextFile(url), Deno.readFile(cache)]);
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

/** Writes the caches of a script among an install's parts, which the part `start` runs. */
export async function fillCaches(
  install: string,
  { script, start }: { script: string; start: string },
): Promise<void> {
  const home = Deno.makeTempDirSync({ dir: install });
  const [entry, draft] = [`${home}.js`, join(home, "cache")];
  try {
    const save = `Deno.writeFileSync(${JSON.stringify(draft)}, script.createCachedData())`;
    Deno.writeTextFileSync(
      entry,
      `import { script } from "./parts/${start}";\naddEventListener("unload", () => ${save});`,
    );
    const run = await makeProject(home);
    for (const [kind, commands] of Object.entries(COMMANDS)) {
      const cache = join(install, "parts", `${script}.${kind}`);
      if (isGone(cache)) Deno.writeTextFileSync(cache, "");
      // Each command starts from the last one's cache. One that fails has only compiled less.
      for (const words of commands) {
        await run(Deno.execPath(), [...denoArguments(entry), ...words]);
        if (isGone(draft)) continue;
        using file = Deno.openSync(draft);
        file.syncSync();
        Deno.renameSync(draft, cache);
      }
    }
  } finally {
    for (const path of [entry, home]) Deno.removeSync(path, { recursive: true });
  }
}

type Run = (program: string, args: string[]) => Promise<unknown>;

/** Makes a repository with a team, and gives a way to run programs there with nothing of the user's. */
async function makeProject(home: string): Promise<Run> {
  const [bin, cwd] = [join(home, "bin"), join(home, "project")];
  for (const folder of [bin, cwd]) Deno.mkdirSync(folder);
  Deno.writeTextFileSync(join(cwd, "team.lmctl"), TEAM);
  Deno.writeTextFileSync(join(bin, "claude"), STAND_IN, { mode: 0o755 });
  Deno.writeTextFileSync(
    join(home, ".gitconfig"),
    "[user]\nname = lmctl\nemail = lmctl@localhost\n",
  );
  for (const name of ["git", "ps", "kill", "sh", "bwrap", "socat"]) {
    const path = findProgram(name);
    if (path) Deno.symlinkSync(path, join(bin, name));
  }
  const env = { HOME: home, PATH: bin, DENO_NO_UPDATE_CHECK: "1", GIT_CONFIG_NOSYSTEM: "1" };
  const run: Run = (program, args) =>
    new Deno.Command(program, { args, cwd, env, clearEnv: true, stdin: "null" }).output();
  await run("/bin/sh", ["-c", "git init && git commit --allow-empty -m Start"]);
  return run;
}
