import type { Json } from "../../providers/contract.ts";
import { asError, LmctlError } from "../../team/error.ts";
import type { JsonConnection } from "../../team/base/supervisor/mod.ts";
import type { Context } from "../command.ts";
import { isStyle, type Text } from "../output/text.ts";

/**
 * Has another lmctl process run a command, and acts as its terminal. Files are read on this side,
 * so a member gets nothing that its sandbox would refuse it.
 */
export async function runRemotely(
  connection: JsonConnection,
  argv: readonly string[],
  { channel, cwd }: Pick<Context, "channel" | "cwd">,
): Promise<number> {
  const hangUp = (): void => connection.close();
  channel.gone.addEventListener("abort", hangUp);
  connection.send({ argv, cwd, interactive: channel.interactive, columns: channel.columns });
  try {
    for (let message = await connection.receive(); message; message = await connection.receive()) {
      const type = message.string("type");
      const body = message.at("body");
      if (type === "exit") return body.number() ?? 1;
      if (type === "out" || type === "err" || type === "progress") channel[type](textOf(body));
      if (type === "live") channel.live(body.list().map(textOf));
      if (type === "flush") connection.send({ arrived: await channel.flush() });
      if (type === "hasInput") connection.send({ hasInput: await channel.hasInput() });
      if (type === "read" || type === "readBytes") {
        const answer = await channel[type](body.string() ?? "").then(
          (read) => ({ text: typeof read === "string" ? read : read.toBase64() }),
          (thrown) => ({ problem: asError(thrown).explanation }),
        );
        connection.send(answer);
      }
    }
    if (channel.gone.aborted) return 0;
    throw new LmctlError("interrupted", "The lmctl process that ran this command has gone", {
      hint: "`lmctl mail sent` shows what became of a message",
    });
  } finally {
    channel.gone.removeEventListener("abort", hangUp);
    hangUp();
  }
}

function textOf(json: Json): Text {
  const style = json.string("style");
  if (style !== undefined && isStyle(style)) return { style, text: textOf(json.at("text")) };
  return json.string() ?? json.list().map(textOf);
}
