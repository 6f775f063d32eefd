import { LmctlError } from "../../team/error.ts";
import { type Attachment, readSchema, type ReplyRequest } from "../../team/talk/mail/mod.ts";
import type { Arguments } from "../arguments.ts";
import type { Channel } from "../output/channel.ts";

export const MESSAGE_FLAGS = {
  "prompt-file": { value: "FILE", help: "Send a file's text, or with - stdin's, after any TEXT" },
  "attach": {
    value: "FILE",
    repeats: true,
    help: "Send an image, or let the member read another file. Repeat it for more",
  },
  "schema": { value: "FILE", help: "Print only JSON that meets this JSON Schema" },
};

/** A message, with all that its flags name already read. */
export interface Message extends Pick<ReplyRequest, "schema"> {
  text: string;
  files: Attachment[];
  /** Whether any of it came from standard input. */
  usedInput: boolean;
}

/** Reads the caller's files. A text and `--prompt-file` are joined by a blank line. */
export async function messageIn(
  args: Arguments<keyof typeof MESSAGE_FLAGS>,
  channel: Channel,
  typed?: string,
): Promise<Message> {
  const [textFile, schemaFile] = [args.text("prompt-file"), args.text("schema")];
  const fromInput = [textFile, schemaFile, ...args.list("attach")]
    .filter((path) => path === "-" || path === "/dev/stdin");
  if (fromInput.length > 1) throw new LmctlError("usage", "Only one flag can read stdin");

  const schema = schemaFile === undefined ? undefined : await schemaIn(schemaFile, channel);
  const files: Attachment[] = [];
  for (const name of args.list("attach")) {
    files.push({ name, bytes: await channel.readBytes(name) });
  }
  const fileText = textFile === undefined ? undefined : await channel.read(textFile);
  const text = [typed, fileText].filter(Boolean).join("\n\n");
  return { text, files, schema, usedInput: fromInput.length > 0 };
}

async function schemaIn(path: string, channel: Channel): Promise<Message["schema"]> {
  return readSchema(await channel.read(path), path === "-" ? "standard input" : path);
}
