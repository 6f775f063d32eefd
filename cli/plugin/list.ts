import { asError } from "../../team/error.ts";
import { assertUnchanged } from "../../team/programs/plugins/mod.ts";
import { type Pin, pluginNames, readPin } from "../../team/base/settings/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { headings } from "../output/cells.ts";
import { printJson, printLines } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { labelled, styled } from "../output/text.ts";

type Listed = Partial<Pin> & { name: string; problem?: string };

export default defineCommand({
  usage: "",
  about: "It checks each copy against its pin, and runs none of them.",
  examples: ["lmctl plugin list"],
  flags: { json: JSON_FLAG },
  arity: [0, 0],
  async run(args, { channel }): Promise<void> {
    const plugins = await Promise.all(pluginNames().map(inspect));
    if (args.has("json")) return printJson(channel, { plugins: plugins.map(pinJson) });
    if (plugins.length === 0) return channel.out("No plugins. `lmctl plugin add` installs one.");
    const rows = plugins.map(({ name, command = "-", sha256 = "-", source = "-", problem }) => {
      const state = problem ? styled("red", "refused") : styled("green", "ok");
      return [name, command, sha256.slice(0, 12), state, source];
    });
    printLines(
      channel,
      table([headings("NAME", "COMMAND", "SHA-256", "STATE", "SOURCE"), ...rows]),
    );
    for (const { problem } of plugins) if (problem) channel.err(labelled("warning", problem));
  },
});

/** A plugin in `--json` output. */
export function pinJson(plugin: Listed): object {
  const { name, command = null, source = null, commit = null, sha256 = null } = plugin;
  return { name, command, source, commit, sha256, problem: plugin.problem ?? null };
}

async function inspect(name: string): Promise<Listed> {
  let pin: Pin | undefined;
  try {
    await assertUnchanged(pin = readPin(name));
    return pin;
  } catch (thrown) {
    return { ...pin, name, problem: asError(thrown).explanation };
  }
}
