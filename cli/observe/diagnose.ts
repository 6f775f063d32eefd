import manifest from "../../deno.json" with { type: "json" };
import { LmctlError } from "../../team/error.ts";
import { repairStore, restoreStore } from "../../team/observe/maintenance/mod.ts";
import {
  checkProvider,
  checkSandbox,
  checkStorage,
  type ProviderCheck,
  tryRunners,
} from "../../team/observe/mod.ts";
import { findProgram, shortPath } from "../../team/base/platform/mod.ts";
import { providerNames } from "../../team/programs/process/mod.ts";
import { count } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { headings } from "../output/cells.ts";
import { printJson, printLines } from "../output/channel.ts";
import { compact, table } from "../output/layout.ts";
import { labelled, styled, type Text } from "../output/text.ts";

const NEEDED_FOR = {
  ps: "ending a provider",
  kill: "ending a provider",
  git: "worktrees, and commits in health",
  lmctl: "--detach",
};

const SANDBOX_STATES = {
  working: styled("green", "working"),
  off: [styled("yellow", "off"), ", so checks, set-ups and agents' code run unconfined"],
  broken: styled("red", "broken"),
};

export default defineCommand({
  usage: "",
  about:
    "It asks each installed CLI for its version, tries the sandbox and each runner, and makes no model call. " +
    "It fails only if the store is damaged.",
  examples: ["lmctl diagnose"],
  flags: {
    repair: { help: "Set a damaged store aside, and save what can be read into a new one" },
    restore: { help: "Put back the store from before the last upgrade, for the earlier lmctl" },
    json: JSON_FLAG,
  },
  arity: [0, 0],
  async run(args, { channel, cwd, inTurn, caller: open }): Promise<number> {
    if ((args.has("repair") || args.has("restore")) && inTurn) {
      throw new LmctlError("access_denied", "The store is repaired by a person, not a turn");
    }
    // To look at the store afterwards would upgrade it again.
    if (args.has("restore")) {
      const restore = restoreStore();
      if (args.has("json")) printJson(channel, { restore });
      else {
        printLines(channel, [
          `The store is as it was in format ${restore.format}, before the upgrade.`,
          `All that came since is in ${shortPath(restore.setAside, cwd)}.`,
          "Install the earlier lmctl now: any command of this one upgrades the store again.",
        ]);
      }
      return 0;
    }
    const repair = args.has("repair") ? repairStore() : undefined;
    if (args.has("repair") && !args.has("json")) {
      printLines(channel, [...repairLines(repair, cwd), ""]);
    }
    const caller = await open();
    const providers = await Promise.all(providerNames().map((name) => checkProvider(caller, name)));
    const store = checkStorage(caller);
    const sandbox = await checkSandbox();
    // A member has no business starting containers and pods.
    const runners = inTurn ? [] : await tryRunners(caller.signal);
    const missing = Object.entries(NEEDED_FOR).filter(([program]) => !findProgram(program));
    const sound = store.integrity === "ok";
    if (args.has("json")) {
      const missingPrograms = missing.map(([program]) => program);
      printJson(channel, {
        version: manifest.version,
        providers,
        store,
        sandbox,
        runners,
        missingPrograms,
        repair,
      });
      return sound ? 0 : 1;
    }
    const contents = `${count(store.turns, "turn")}, ${count(store.messages, "message")}`;
    printLines(channel, [
      `lmctl ${manifest.version} on Deno ${Deno.version.deno}`,
      "",
      ...table([headings("PROVIDER", "INSTALLED", "TESTED", ""), ...providers.map(row)]),
      "",
      `Store: ${shortPath(store.path, cwd)}`,
      [
        `  format ${store.format}, ${compact(store.bytes)}B, ${contents}, integrity `,
        styled(sound ? "green" : "red", store.integrity),
      ],
      "",
      ["Sandbox: ", SANDBOX_STATES[sandbox.state], sandbox.message ? `. ${sandbox.message}` : ""],
      ...runners.map((
        { where, state, message },
      ): Text => [`Runner ${where}: `, SANDBOX_STATES[state], message ? `. ${message}` : ""]),
    ]);
    for (const hint of new Set([sandbox, ...runners].map(({ hint }) => hint))) {
      if (hint) channel.err(labelled("hint", hint));
    }
    if (!sound) channel.err(labelled("hint", "`lmctl diagnose --repair` saves what can be read"));
    for (const { warning } of providers) if (warning) channel.err(labelled("warning", warning));
    for (const [program, use] of missing) {
      channel.err(labelled("warning", `\`${program}\` is not on PATH; it is needed for ${use}`));
    }
    return sound ? 0 : 1;
  },
});

function repairLines(repair: ReturnType<typeof repairStore>, cwd: string): string[] {
  if (!repair) return ["The store is sound, and was left as it is."];
  const saved = Object.entries(repair.saved).map(([table, rows]) => `${table} (${rows})`);
  return [
    `The damaged store is now ${shortPath(repair.setAside, cwd)}.`,
    `Saved: ${saved.join(", ") || "nothing"}.`,
    `Lost, in whole or part: ${repair.lost.join(", ") || "nothing"}.`,
    "Teamfiles, the providers' sessions and worktrees aren't in the store, and are untouched.",
  ];
}

function row({ name, command, installed, version, testedVersion, problem }: ProviderCheck): Text[] {
  const tested = testedVersion ?? styled("dim", command ? "not run" : "");
  if (problem) return [name, styled("red", "broken"), tested, problem];
  if (!installed) return [name, styled("dim", "no"), tested];
  if (!version) return [name, "in process"];
  const differs = testedVersion !== null && version !== testedVersion;
  return [
    name,
    styled(differs ? "yellow" : "green", version),
    tested,
    differs ? "not the tested version" : "",
  ];
}
