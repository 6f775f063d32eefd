import { basename, dirname, join } from "node:path";
import manifest from "../../../deno.json" with { type: "json" };
import { pathOfUrl } from "./paths.ts";

/**
 * Reading a provider's output makes only garbage, for which V8 would grow its young heap to 64 MB
 * and, under a limit of 2 GiB or more, its old one to four times what is in use. Marking in steps
 * lets more pile up, to spare a pause that so small a heap hardly has. A semi-space of 1 MB is too
 * small: it fills while a chunk of output is still in use, which moves the chunk to the old heap.
 * With 4 MB a chat ends before its first collection. Unlike most V8 flags, these leave Deno's code
 * cache valid.
 */
const SMALL_HEAP =
  "--v8-flags=--min-semi-space-size=4,--max-semi-space-size=4,--max-old-space-size=2000,--no-incremental-marking";

/**
 * Deno caches a module's compiled code before running it, when V8 has compiled none of its functions.
 * A command runs most of them once, and would spend a quarter of its time compiling. This has them
 * compiled at once, and so cached. It pays only in an install, which is cut into chunks. Sparkplug, V8's
 * first step to machine code, costs a command more than it saves. Busy code still gets the later ones.
 */
const COMPILE_AT_ONCE = "--no-lazy,--no-sparkplug";
const INSTALLED_ENTRY = /\/lmctl-[\da-f]{16}\.js$/;

/**
 * The permission set in deno.json as flags, for every way of starting lmctl without that file. A
 * program that the set names by its path is one that lies beside the entry module.
 */
export function permissionFlags(entry?: string): string[] {
  const file = entry?.startsWith("file:") ? pathOfUrl(entry) : entry;
  const placed = (item: string): string[] => {
    if (!item.startsWith("./")) return [item];
    // Deno reads two commas as one that is part of the path.
    return file?.startsWith("/") ? [join(dirname(file), basename(item)).replaceAll(",", ",,")] : [];
  };
  return Object.entries(manifest.permissions.default).map(([name, scope]) =>
    Array.isArray(scope) ? `--allow-${name}=${scope.flatMap(placed).join(",")}` : `--allow-${name}`
  );
}

/** The flags that lmctl runs under, whether by `deno run` or compiled, whatever folder it is in. */
export function runtimeFlags(entry?: string): string[] {
  const v8 = INSTALLED_ENTRY.test(entry ?? "") ? `${SMALL_HEAP},${COMPILE_AT_ONCE}` : SMALL_HEAP;
  // -q silences a line for each listed program that isn't installed.
  return ["-q", "--no-config", "--no-prompt", ...permissionFlags(entry), v8];
}

/** The arguments with which Deno runs lmctl's entry module. */
export function denoArguments(entry: string): string[] {
  return ["run", ...runtimeFlags(entry), entry];
}
