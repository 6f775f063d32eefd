import { resolve } from "node:path";
import { LmctlError, onDisk, reasonOf } from "../../error.ts";
import { git } from "../../base/git/mod.ts";
import { expandHome, removePath } from "../../base/platform/mod.ts";
import { type Code, entryOf, readCode } from "./code.ts";

/** A plugin that has been read but not run. */
export interface Candidate {
  /** An absolute path, or a git URL without its password. */
  source: string;
  commit?: string;
  code: Code;
  entry: string;
}

/** `scheme://…`, or ssh's `user@host:path`. */
export const GIT_URL = /^([a-z][a-z+]*:\/\/|\w[\w.-]*@[\w.-]+:)/i;

/** Reads a plugin from a file, a folder or a git URL. */
export async function fetchPlugin(given: string, cwd: string): Promise<Candidate> {
  if (GIT_URL.test(given)) return await clone(given);
  const source = resolve(cwd, expandHome(given));
  const code = await readCode(source);
  return { source, code, entry: entryOf(code, source) };
}

async function clone(url: string): Promise<Candidate> {
  const source = withoutLogin(url);
  const folder = onDisk("make a temporary folder", () => Deno.makeTempDirSync());
  try {
    const cloned = await git(folder, ["clone", "--quiet", "--depth=1", "--", url, "."])
      .catch((thrown) => ({ ok: false, stderr: reasonOf(thrown) }));
    if (!cloned.ok) {
      const [said] = withoutLogin(cloned.stderr).replace(/^fatal: /, "").split("\n");
      throw new LmctlError("invalid", `Cannot clone ${source}: ${said}`, {
        hint: "check the URL, or clone it yourself and add the folder",
      });
    }
    const code = await readCode(folder);
    const entry = entryOf(code, source);
    return {
      source,
      commit: (await git(folder, ["rev-parse", "HEAD"])).stdout.trim(),
      code,
      entry,
    };
  } finally {
    removePath(folder);
  }
}

/** Over HTTP even the user part can be a token. */
function withoutLogin(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]*@/gi, "$1");
}
