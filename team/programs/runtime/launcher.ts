import { join } from "node:path";
import { checksum } from "../../checksum.ts";
import { ifExists } from "../../error.ts";
import { homeFolder, launcherScript, replaceFile } from "../../base/platform/mod.ts";
import { shellWord } from "../../words.ts";

/**
 * A folder with an `lmctl` in it that starts this same program, however it was started itself.
 * The folder is named for the script, so different installs never overwrite each other's.
 */
export function launcherFolder(self: readonly string[]): string {
  // An MCP server may get no more of the environment than HOME and PATH.
  const cache = Deno.env.get("DENO_DIR");
  const script = launcherScript(self, cache ? [`export DENO_DIR=${shellWord(cache)}`] : []);
  const folder = homeFolder("bin", checksum(script));
  const path = join(folder, "lmctl");
  if (ifExists(() => Deno.readTextFileSync(path)) !== script) replaceFile(path, script, 0o700);
  return folder;
}
