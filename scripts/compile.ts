/** `deno task compile [--target T]`: makes one executable of the bundle and Deno's runtime. */
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { runtimeFlags } from "../team/base/platform/deno_arguments.ts";
import { reasonOf } from "../team/error.ts";
import { BUNDLE, bundle } from "./bundle.ts";
import { deno } from "./deno.ts";

/** The arguments with which Deno compiles a bundle. */
export function compileArguments(input: string, output: string, target?: string): string[] {
  const platform = target ? ["--target", target] : [];
  return ["compile", ...runtimeFlags(), "--no-check", ...platform, "--output", output, input];
}

async function compile(): Promise<string> {
  const { target } = parseArgs({ args: Deno.args, options: { target: { type: "string" } } }).values;
  const output = join("dist", target ? `lmctl-${target}` : "lmctl");
  const notices = await bundle(BUNDLE);
  Deno.writeTextFileSync(join(dirname(BUNDLE), "LICENSES.txt"), notices);
  await deno(compileArguments(BUNDLE, output, target));
  return output;
}

if (import.meta.main) {
  await compile().then(console.log, (thrown) => {
    console.error(`error: ${reasonOf(thrown)}`);
    Deno.exitCode = 1;
  });
}
