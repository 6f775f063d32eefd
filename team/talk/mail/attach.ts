import { basename, dirname, join } from "node:path";
import type { Turn } from "../../../providers/contract.ts";
import { LmctlError, onDisk } from "../../error.ts";
import { realPath, removePath } from "../../base/platform/mod.ts";
import { loadProvider } from "../../programs/process/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { resolveAddress } from "../../members/teamfile/mod.ts";
import { checkAttachmentSize } from "./read_attachment.ts";

/** A file as the caller read it, on its own side of any sandbox. */
export interface Attachment {
  /** The path as it was given. */
  name: string;
  bytes: Uint8Array;
}

/** The copies of a message's attachments. They last until this is disposed of, or lmctl exits. */
export interface Attached extends Pick<Turn, "images" | "readable">, Disposable {
  /** Adds the lines that name the attachments to a message. */
  named(text: string): string;
}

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
  if (files.length === 0) return { named: (text) => text, [Symbol.dispose](): void {} };
  for (const { name, bytes } of files) checkAttachmentSize(name, bytes.length);
  const firstImage = files.find(({ bytes }) => imageKind(bytes));
  if (firstImage) await refuseIfBlind(caller, address, firstImage.name);

  const folder = join(realPath(caller.runtime.liveness.folder), `attached-${crypto.randomUUID()}`);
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
    [Symbol.dispose]: () => removePath(folder),
  };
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
