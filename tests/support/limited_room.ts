import { join } from "node:path";
import type { Sandbox } from "./sandbox.ts";

/** Runs lmctl where no file can grow past a size, which is how a full disk looks to it. */
export function withRoom(box: Sandbox, blocks: number, args: string[]) {
  // Deno deletes a cache database that it can't write, and other tests are using the shared ones.
  const DENO_DIR = Deno.makeTempDirSync({ dir: box.root });
  Deno.symlinkSync(join(box.env.DENO_DIR, "npm"), join(DENO_DIR, "npm"));
  const script = `trap "" XFSZ; ulimit -f ${blocks}; exec lmctl "$@"`;
  return box.spawn(join(box.bin, "sh"), ["-c", script, "sh", ...args], { env: { DENO_DIR } }).done;
}
