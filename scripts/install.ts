/** `deno task install`: puts an `lmctl` in place that needs neither this checkout nor npx's cache. */
import { delimiter, join, resolve } from "node:path";
import { denoArguments } from "../team/base/platform/deno_arguments.ts";
import { launcherScript } from "../team/base/platform/launcher_script.ts";
import { expandHome, isGone, removePath } from "../team/base/platform/paths.ts";
import { replaceFile } from "../team/base/platform/replace_file.ts";
import { writeLauncher } from "../team/programs/launcher/launcher.ts";
import { shellWord } from "../team/words.ts";
import { bundleWithFiles } from "./bundle.ts";

/**
 * Installs under `root`, and gives the launcher's path. A process of an older install starts itself
 * again for its agents, so each program and each Deno has a name of its own, and none is replaced.
 */
export async function install(root: string): Promise<string> {
  const [bin, lib] = [join(root, "bin"), join(root, "lib", "lmctl")];
  for (const folder of [bin, lib]) Deno.mkdirSync(folder, { recursive: true });
  // The second copy serves an lmctl whose folder isn't on PATH, as under cron.
  for (const folder of [bin, lib]) writeLauncher(folder);
  const program = await bundleWithFiles(lib);
  const deno = join(lib, `deno-${Deno.version.deno}-${Deno.build.arch}`);
  if (isGone(deno)) {
    const draft = `${deno}.draft`;
    removePath(draft);
    linkOrCopy(Deno.execPath(), draft);
    Deno.renameSync(draft, deno);
  }

  const launcher = join(bin, "lmctl");
  replaceFile(launcher, launcherScript([deno, ...denoArguments(program)]), 0o755);
  return launcher;
}

function linkOrCopy(from: string, to: string): void {
  try {
    Deno.linkSync(from, to);
  } catch {
    Deno.copyFileSync(from, to);
  }
}

if (import.meta.main) {
  if (Deno.args.length > 0) {
    console.error("usage: [DENO_INSTALL_ROOT=FOLDER] deno task install");
    console.error("It takes no arguments, and installs into FOLDER/bin (default ~/.deno/bin).");
    Deno.exit(2);
  }
  const given = Deno.env.get("DENO_INSTALL_ROOT") || expandHome("~/.deno");
  const root = resolve(given).replace(/\/bin$/, "");
  console.log(`Installed ${await install(root)}`);
  const bin = join(root, "bin");
  if (!Deno.env.get("PATH")?.split(delimiter).includes(bin)) {
    console.log(`Add its folder to PATH:\n  export PATH=${shellWord(bin)}:"$PATH"`);
  }
}
