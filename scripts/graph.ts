import { deno } from "./deno.ts";

/** The program's modules and packages: the fields of `deno info --json` that the build reads. */
export interface Graph {
  modules: { specifier: string; npmPackage?: string; dependencies?: Import[] }[];
  npmPackages: Record<string, { dependencies: string[]; localPath: string }>;
}

interface Import {
  specifier: string;
  isDynamic?: boolean;
}

export async function readGraph(): Promise<Graph> {
  return JSON.parse(await deno(["info", "-q", "--json", "cli/main.ts"]));
}
