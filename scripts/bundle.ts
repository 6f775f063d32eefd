/** `deno task bundle`: writes all of lmctl into one file. */
import { dirname, join } from "node:path";

export const ROOT: string = dirname(import.meta.dirname ?? "");

/** Bundles the program into `output`. */
export async function bundle(output: string): Promise<void> {
  const { success } = await new Deno.Command(Deno.execPath(), {
    args: ["bundle", "-q", "--minify", "--output", output, "cli/main.ts"],
    cwd: ROOT,
  }).spawn().status;
  if (!success) throw new Error("deno bundle failed");
}

if (import.meta.main) {
  await bundle(join(ROOT, "dist", "lmctl.js"));
  console.log("dist/lmctl.js");
}
