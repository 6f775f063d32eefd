/** Brings back files that a hook or a set-up has changed. Nothing that the other end says is trusted. */
import { join } from "node:path";
import { onDisk } from "../../../error.ts";
import { foldersAbove } from "../../../base/git/mod.ts";
import { entryAt } from "../../../base/platform/mod.ts";
import { makeRoomFor } from "../find_hooks.ts";
import type { Host } from "./host.ts";
import { quote } from "./session.ts";
import { isOdd } from "./stamps.ts";
import { trouble } from "./transport.ts";

/** Each file is a line with its kind, size and path, and then its bytes. */
const GIVE = `nl=$(printf '\\n.'); nl=\${nl%.}; export LC_ALL=C
give() {
  for path; do
    case $path in *"$nl"*) continue ;; esac
    if [ -L "$path" ]; then to=$(readlink "$path"); printf 'link %s %s\\n%s' \${#to} "$path" "$to"
    elif [ -d "$path" ]; then give "$path"/* "$path"/.[!.]* "$path"/..?*
    elif [ -f "$path" ] && [ -r "$path" ]; then stat -c '%a %s %n' "$path"; cat "$path"; fi
  done
}`;
const LONGEST_LINE = 16_384;

/** Makes some paths in the folder `here` the same as they are in the folder `there`. */
export async function fetchFiles(
  host: Host,
  paths: readonly string[],
  { here, there }: { here: string; there: string },
): Promise<void> {
  const wanted = new Set(paths.filter(isPlain));
  if (wanted.size === 0) return;
  const isRealFolder = (path: string): boolean | undefined =>
    entryAt(join(here, path))?.isDirectory;
  for (const path of wanted) {
    if (foldersAbove(path).every(isRealFolder)) makeRoomFor(here, path);
  }
  let open: { left: number; take(bytes: Uint8Array, isLast: boolean): void } | undefined;
  let line: number[] = [];

  const begin = (header: string): NonNullable<typeof open> => {
    const [, kind, size, path = ""] = header.match(/^(link|[0-7]+) (\d+) \.\/(.*)$/s) ?? [];
    const isWanted = isPlain(path) && [...foldersAbove(path), path].some((up) => wanted.has(up));
    if (!isWanted || (kind === "link" && Number(size) > LONGEST_LINE)) {
      throw trouble(host.where, "it sent a file that wasn't asked for");
    }
    makeRoomFor(here, path);
    const [to, target] = [join(here, path), [] as number[]];
    const take = (bytes: Uint8Array, isLast: boolean): void => {
      const mode = parseInt(kind, 8) & 0o100 ? 0o755 : 0o644;
      if (kind !== "link") return Deno.writeFileSync(to, bytes, { append: true, mode });
      target.push(...bytes);
      if (isLast) Deno.symlinkSync(asHere(textOf(target), { here, there }), to);
    };
    return { left: Number(size), take };
  };

  const printed = (bytes: Uint8Array): void => {
    for (let at = 0; at < bytes.length || open?.left === 0;) {
      if (open) {
        const part = bytes.subarray(at, at + open.left);
        at += part.length;
        open.take(part, (open.left -= part.length) === 0);
        if (open.left === 0) open = undefined;
      } else if (bytes[at++] === 10 || line.push(bytes[at - 1]) > LONGEST_LINE) {
        [open, line] = [begin(textOf(line)), []];
      }
    }
  };
  const script = host.confinedForEach(
    `${GIVE}; cd ${quote(there)}; give "$@"`,
    { writable: [], readable: [join(there, "..")] },
    [...wanted].map((path) => `./${path}`),
  );
  await host.connection.request(script, {
    printed: (bytes) => onDisk(`write in ${here}`, () => printed(bytes)),
  });
  if (open || line.length > 0) throw trouble(host.where, "a file that it sent was cut short");
}

/** A path in the folder `there`, as the same in the folder `here`. Any other stays as it is. */
export function asHere(path: string, { here, there }: { here: string; there: string }): string {
  return `${path}/`.startsWith(`${there}/`) ? here + path.slice(there.length) : path;
}

function isPlain(path: string): boolean {
  return !isOdd(path) && path.split("/").every((name) => !["", ".", ".."].includes(name));
}

function textOf(bytes: number[]): string {
  return new TextDecoder().decode(new Uint8Array(bytes));
}
