/** Finds the secrets that a change adds. It reads blobs, so no attribute can hide a file from it. */
import { gitOutput, streamBlobs } from "../../base/git/mod.ts";
import { type Change, type Finding, newContents, readIfSmall } from "./change.ts";
import { findKeys } from "./key_shapes.ts";
import { copiedSecrets, environmentSecrets, type KnownSecret } from "./known_secrets.ts";
import { lineAt, LONGEST_MATCH, windowsOn } from "./windows.ts";

interface SecretsOptions {
  copy?: readonly string[];
  /** The member's folder, from the top of the checkout. */
  folder: string;
  env: Readonly<Record<string, string>>;
}

/** A secret at a place in a text. */
interface Match {
  at: number;
  value: string;
  description: string;
}

type Suspect = Finding & { value: string };

/** This bounds the memory for a file that is full of keys. */
const MOST_IN_A_FILE = 1000;

/** Gives one finding for each line or file name that has a secret which the base doesn't have. */
export async function findSecrets(change: Change, options: SecretsOptions): Promise<Finding[]> {
  const { checkout, entries } = change;
  if (entries.every(({ status }) => status === "D")) return [];
  const known = [...await copiedSecrets(checkout, options), ...environmentSecrets(options.env)]
    .map((secret) => ({ ...secret, value: secret.value.slice(0, LONGEST_MATCH) }));
  const suspects = [...await inNames(change, known), ...await inContents(change, known)];
  const added = await notInBase(change, suspects.map(({ value }) => value));
  const secrets = suspects.filter(({ value }) => added.has(value));
  const blanked = (path: string): string =>
    [...added].reduce((rest, value) => rest.replaceAll(value, "[secret]"), path);
  const places = Map.groupBy(secrets, ({ path, line }) => `${path}:${line}`);
  return [...places.values()]
    .map(([{ path, line, problem, blob }]) => ({ path: blanked(path), line, problem, blob }));
}

async function inNames({ entries }: Change, known: KnownSecret[]): Promise<Suspect[]> {
  const added = entries.filter(({ status }) => status === "A");
  const matches = await matchesIn(added.map(({ path }) => path).join("\n"), "", known);
  return matches.flatMap(({ value, description }) =>
    added.filter(({ path }) => path.includes(value))
      .map(({ path, id }) => ({ path, problem: `has ${description} in its name`, blob: id, value }))
  );
}

async function inContents(change: Change, known: KnownSecret[]): Promise<Suspect[]> {
  const files = Map.groupBy(newContents(change), ({ id }) => id);
  const pieces = await readIfSmall(change) ?? streamBlobs(change.checkout, [...files.keys()]);
  const suspects: Suspect[] = [];
  let seen = { id: "", values: new Set<string>() };
  for await (const window of windowsOn(change.checkout, pieces)) {
    const { id, text, end } = window;
    if (seen.id !== id) seen = { id, values: new Set() };
    if (seen.values.size > MOST_IN_A_FILE) continue;
    const paths = files.get(id)?.map(({ path }) => path) ?? [];
    for (const { at, description, value: slice } of await matchesIn(text, paths[0], known)) {
      if (at >= end || seen.values.has(slice)) continue;
      // A slice of a string would keep its whole window in memory.
      const value = structuredClone(slice);
      seen.values.add(value);
      const found = { line: lineAt(window, at), problem: `has ${description}`, blob: id, value };
      suspects.push(...paths.map((path) => ({ path, ...found })));
    }
    if (seen.values.size <= MOST_IN_A_FILE) continue;
    // The rest isn't read, so the file can't be cleared by what the base has.
    const problem = "has too many keys to compare with the base's";
    suspects.push(
      ...paths.map((path) => ({ path, problem, blob: id, value: crypto.randomUUID() })),
    );
  }
  return suspects;
}

async function matchesIn(text: string, path: string, known: KnownSecret[]): Promise<Match[]> {
  const values = known.map(({ value, description }) => ({
    at: text.indexOf(value),
    value,
    description,
  }));
  const keys = (await findKeys(text, path)).map(({ at, value, kind }) => (
    { at, value, description: `what looks like a key (${kind})` }
  ));
  return [...values.filter(({ at }) => at >= 0), ...keys].sort((a, b) => a.at - b.at);
}

/** The values that are in no file of the base, nor in a name, which its trees have. */
async function notInBase(change: Change, values: string[]): Promise<Set<string>> {
  const missing = new Set(values);
  if (missing.size === 0) return missing;
  // A partial clone would otherwise fetch every file that it lacks.
  const list = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any"];
  const present = new Set(
    (await gitOutput(change.checkout, [...list, `${change.base}^{tree}`])).split("\n"),
  );
  // The likeliest place is the same file, and then the rest needn't be read.
  const likely = change.entries.map(({ oldId }) => oldId).filter((id) => present.has(id));
  const pieces = streamBlobs(change.checkout, [...new Set([...likely, ...present])]);
  for await (const { text } of windowsOn(change.checkout, pieces)) {
    for (const value of missing) if (text.includes(value)) missing.delete(value);
    if (missing.size === 0) break;
  }
  return missing;
}
