import type { Turn } from "../contract.ts";

/** A turn's images as content blocks, in the form that ACP and pi share. */
export function imageBlocks(images: Turn["images"] = []): Promise<object[]> {
  return Promise.all(images.map(async ({ path, mediaType }) => ({
    type: "image",
    mimeType: mediaType,
    data: (await Deno.readFile(path)).toBase64(),
  })));
}
