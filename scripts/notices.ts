import { join } from "node:path";
import { ROOT } from "./deno.ts";
import type { Graph } from "./graph.ts";

/** It compiles the dashboard's page, and is no part of the result. */
const BUILD_ONLY = /^sucrase@/;

/** lmctl's licence and those of the packages that it imports or the build has added. */
export function licenceNotices(graph: Graph, added: readonly string[]): string {
  // `npmPackages` also has what only the tests use, so follow the program's own imports.
  const imported = graph.modules.flatMap(({ npmPackage }) => npmPackage ?? []);
  const used = new Set([...imported.filter((id) => !BUILD_ONLY.test(id)), ...added]);
  for (const id of used) graph.npmPackages[id].dependencies.forEach((each) => used.add(each));

  const byText = Map.groupBy([...used].sort(), (id) => noticesIn(graph.npmPackages[id].localPath));
  return [[noticesIn(ROOT), ["lmctl"]] as const, ...byText]
    .map(([text, names]) => `Licence of ${names.join(", ")}:\n\n${text}\n`)
    .join(`\n${"-".repeat(72)}\n\n`);
}

function noticesIn(folder: string): string {
  const names = [...Deno.readDirSync(folder)].map(({ name }) => name)
    .filter((name) => /^(licen[cs]e|notice|copying)/i.test(name)).sort();
  if (names.length === 0) throw new Error(`${folder} has no licence file to pass on`);
  return names.map((name) => Deno.readTextFileSync(join(folder, name)))
    .map((text) => text.replaceAll("\r", "").trim()).join("\n\n");
}
