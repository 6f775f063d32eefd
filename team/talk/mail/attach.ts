import { basename, dirname, join } from "node:path";
import type { Turn } from "../../../providers/contract.ts";
import { LmctlError, onDisk } from "../../error.ts";
import { isAlive } from "../../base/locks/mod.ts";
import {
  homeFolder,
  homePath,
  namesInFolder,
  realPath,
  removePath,
} from "../../base/platform/mod.ts";
import { callsInFlight, messageOptionsJson, type Store } from "../../base/store/mod.ts";
import { loadProvider } from "../../programs/process/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { resolveAddress } from "../../members/teamfile/mod.ts";
import { lostCalls } from "../../turn/messages/mod.ts";
import { checkAttachmentSize } from "./read_input.ts";

/** A file as the caller read it, on its own side of any sandbox. */
export interface Attachment {
  /** The path as it was given. */
  name: string;
  bytes: Uint8Array;
}

/** The copies of a message's attachments. They last until this is disposed of, unless the chat is lost. */
export interface Attached extends Pick<Turn, "images" | "readable">, Disposable {
  /** Adds the lines that name the attachments to a message. */
  named(text: string): string;
}

const FOLDER = "attached";

/** The first bytes, in hex, of the four kinds of image that models take. */
const IMAGE_SIGNATURES = {
  png: /^89504e470d0a1a0a/,
  jpeg: /^ffd8ff/,
  gif: /^474946383[79]61/,
  webp: /^52494646.{8}57454250/,
};

/** Copies files to where a member can read them. It refuses an image that the member can't see. */
export async function attach(
  caller: Caller,
  address: string,
  files: readonly Attachment[],
): Promise<Attached> {
  const { store, liveness: { owner } } = caller.runtime;
  if (files.length === 0) {
    return { named: (text) => text, [Symbol.dispose]: () => removeUnusedAttachments(store) };
  }
  for (const { name, bytes } of files) checkAttachmentSize(name, bytes.length);
  const firstImage = files.find(({ bytes }) => imageKind(bytes));
  if (firstImage) await refuseIfBlind(caller, address, firstImage.name);

  const name = `${owner}.${crypto.randomUUID()}`;
  const folder = join(realPath(homeFolder(FOLDER)), name);
  // Each has a folder of its own, as two files can have one name.
  const copies = files.map((file, i) => writeCopy(file, join(folder, String(i + 1))));
  const images = copies.flatMap(({ path, kind }) =>
    kind ? { path, mediaType: `image/${kind}` } : []
  );
  const lines = copies.map(({ path, kind }) =>
    kind
      ? `[lmctl] Attached image: ${JSON.stringify(basename(path))}`
      : `[lmctl] Attached file, to read during this turn: ${JSON.stringify(path)}`
  );
  return {
    images: images.length > 0 ? images : undefined,
    readable: images.length < copies.length ? [folder] : undefined,
    named: (text) => `${text}\n\n${lines.join("\n")}`,
    [Symbol.dispose]: () => removeUnusedAttachments(store, name),
  };
}

/** Removes the copies that dead processes left, and one `released` folder, unless a chat needs them. */
export function removeUnusedAttachments(store: Store, released?: string): void {
  const folder = homePath(FOLDER);
  const names = namesInFolder(folder)
    .filter((name) => name === released || !isAlive(name.split(".")[0]));
  if (names.length === 0) return;
  // As one reading, since a lost chat that is sent again moves from one list to the other.
  store.attempt(() => {
    const inFlight = callsInFlight(store).filter(({ owner }) => isAlive(owner));
    const needed = [...lostCalls(store), ...inFlight].map(({ id }) =>
      messageOptionsJson(store, id)
    );
    for (const name of names) {
      if (!needed.some((json) => json?.includes(name))) removePath(join(folder, name));
    }
  });
}

function imageKind(bytes: Uint8Array): string | undefined {
  const start = bytes.subarray(0, 12).toHex();
  return Object.entries(IMAGE_SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
}

async function refuseIfBlind(caller: Caller, address: string, image: string): Promise<void> {
  const { alias, line } = resolveAddress(caller, address).member;
  if ((await loadProvider(line.provider)).provider.images) return;
  const why = `it is an image, and ${alias}'s provider, ${line.provider}, takes none`;
  throw new LmctlError("invalid", `Cannot attach ${image}: ${why}`, {
    hint: "send it to a member on another provider, or describe it in words",
  });
}

function writeCopy({ name, bytes }: Attachment, folder: string): { path: string; kind?: string } {
  const kind = imageKind(bytes);
  const base = /^(-|\.*)$/.test(basename(name)) ? "attachment" : basename(name);
  // Some CLIs tell an image's type from its name.
  const fits = !kind || base.toLowerCase().replace(/\.jpg$/, ".jpeg").endsWith(`.${kind}`);
  const path = join(folder, fits ? base : `${base}.${kind}`);
  onDisk(`copy ${name}`, () => {
    Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    Deno.writeFileSync(path, bytes, { mode: 0o600 });
  });
  return { path, kind };
}
