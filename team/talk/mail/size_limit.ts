import { LmctlError } from "../../error.ts";

const MAX_MESSAGE_BYTES = 8 * 1024 * 1024;

/** Refuses a message that is empty or too long. */
export function checkText(text: string): void {
  if (text.trim() === "") throw new LmctlError("usage", "The message is empty");
  checkSize(new TextEncoder().encode(text).length);
}

/** Refuses a message of too many bytes. */
export function checkSize(bytes: number): void {
  if (bytes <= MAX_MESSAGE_BYTES) return;
  throw new LmctlError("invalid", "The message is over the limit of 8 MiB", {
    hint: "leave it in a file, and send the file's path",
  });
}
