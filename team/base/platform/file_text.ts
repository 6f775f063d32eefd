import { type DecodeOptions, decodeText } from "../../../grammar/decode.ts";
import { LmctlError } from "../../error.ts";

/** The text of a file that a person saved. Anything but UTF-8 is an error that gives its `name`. */
export function fileText(bytes: Uint8Array, name: string, options?: DecodeOptions): string {
  const text = decodeText(bytes, options);
  if (typeof text === "string") return text;
  throw new LmctlError("invalid", `Cannot read ${name}: it isn't UTF-8 text (${text.cause})`, {
    hint: "save it as UTF-8",
  });
}
