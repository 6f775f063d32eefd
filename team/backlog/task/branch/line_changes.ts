/** Which lines a change adds to a file and which it removes, wherever they stand. */
import { type ChangedEntry, streamBlobs, SUBMODULE_MODE } from "../../../base/git/mod.ts";

type Versions = Pick<ChangedEntry, "oldId" | "id" | "oldMode" | "mode">;

const LARGEST_COMPARED = 1024 * 1024;

/** Gives each change with its lines, which begin with `+` or `-`. A large file has none. */
export async function* lineChanges<Change extends Versions>(
  checkout: string,
  changes: readonly Change[],
): AsyncGenerator<[Change, Set<string>]> {
  const texts = textsOf(checkout, changes.flatMap((change) => blobsOf(change).map(({ id }) => id)));
  try {
    for (const change of changes) {
      const counts = new Map<string, number>();
      let isTooLarge = false;
      for (const { sign } of blobsOf(change)) {
        const { value: text } = await texts.next();
        isTooLarge ||= text === undefined;
        for (const line of text?.split("\n") ?? []) {
          counts.set(line, (counts.get(line) ?? 0) + sign);
        }
      }
      const lines = counts.entries().filter(([line, n]) => n !== 0 && line !== "" && !isTooLarge);
      yield [change, new Set(lines.map(([line, n]) => `${n > 0 ? "+" : "-"}${line}`))];
    }
  } finally {
    await texts.return(undefined);
  }
}

function blobsOf({ oldId, oldMode, id, mode }: Versions): { id: string; sign: number }[] {
  return [{ id: oldId, mode: oldMode, sign: -1 }, { id, mode, sign: 1 }]
    .filter(({ id, mode }) => /[^0]/.test(id) && mode !== SUBMODULE_MODE);
}

async function* textsOf(
  checkout: string,
  ids: readonly string[],
): AsyncGenerator<string | undefined, undefined> {
  const decoder = new TextDecoder("latin1");
  let text = "";
  for await (const { size, bytes, isLast } of streamBlobs(checkout, ids)) {
    if (size <= LARGEST_COMPARED) text += decoder.decode(bytes);
    if (!isLast) continue;
    yield size <= LARGEST_COMPARED ? text : undefined;
    text = "";
  }
}
