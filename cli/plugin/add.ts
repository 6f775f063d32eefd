import { findProgram } from "../../team/base/platform/mod.ts";
import {
  type Candidate,
  ensureLauncher,
  fetchPlugin,
  installPlugin,
  LAUNCHER,
  tryPlugin,
} from "../../team/programs/plugins/mod.ts";
import { pluginNames } from "../../team/base/settings/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { type Channel, printJson } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { labelled, render, styled, type Text } from "../output/text.ts";
import { agree, refuseInTurn } from "./consent.ts";
import { pinJson } from "./list.ts";

export default defineCommand({
  usage: "PATH|GIT_URL",
  about: "It shows what it found and asks before it runs any of it. Then it stores a copy and " +
    "pins its SHA-256. Add a plugin again to update it.",
  examples: ["lmctl plugin add ./acme.ts", "lmctl plugin add https://example.com/acme.git --yes"],
  flags: {
    yes: { help: "Trust the code and its command without asking", short: "y" },
    json: JSON_FLAG,
  },
  arity: [1, 1],
  async run(args, context): Promise<void> {
    const { channel, cwd } = context;
    refuseInTurn(context, "add");
    const ask = (question: string): Promise<void> | void =>
      args.has("yes") ? undefined : agree(context, render(question));

    const candidate = await fetchPlugin(args.positionals[0], cwd);
    for (const line of describe(candidate)) channel.err(line);
    channel.err(
      labelled("warning", "a plugin runs as you, and can read and change all your files"),
    );
    await ask("Trust this code?");

    // Its name and command are known only once it has run.
    using trial = await tryPlugin(candidate);
    const { name, command } = trial.provider;
    const replaces = pluginNames().includes(name);
    if (replaces) await ask(`Replace the installed plugin "${name}"?`);
    if (command) await ask(`Let "${name}" start \`${command}\`?`);
    if (command) prepareToRun(channel, command);
    const pin = installPlugin(candidate, trial.provider);

    if (args.has("json")) return printJson(channel, pinJson(pin));
    const runs = command ? `it starts \`${command}\`` : "it runs in process";
    channel.out(`${replaces ? "Replaced" : "Added"} ${name}: ${runs}. Use provider=${name}`);
  },
});

function describe({ source, commit, entry, code }: Candidate): Text[] {
  const files = [...code.files].map(([name, bytes]): [string, string] => [
    name === entry ? "module" : "file",
    `${name} (${bytes.length} bytes)`,
  ]);
  const rows = [["source", source], ["commit", commit], ...files, ["sha256", code.sha256]];
  return table(rows.flatMap(([key = "", value]) => value ? [[styled("dim", key), value]] : []));
}

function prepareToRun(channel: Channel, command: string): void {
  const { written, pathLine } = ensureLauncher();
  if (written) channel.err(labelled("notice", `wrote ${written}, which starts approved commands`));
  if (pathLine) {
    channel.err(labelled("warning", `${LAUNCHER} must be on PATH. Add this to your profile:`));
    channel.err(`  ${pathLine}`);
  }
  if (!findProgram(command)) channel.err(labelled("warning", `\`${command}\` is not on PATH`));
}
