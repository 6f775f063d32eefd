import { join } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import { checkConformance, type Finding } from "../../team/programs/conformance/mod.ts";
import { ifExists, LmctlError } from "../../team/error.ts";
import { childEnv } from "../../team/base/platform/mod.ts";
import {
  ensureLauncher,
  fetchPlugin,
  GIT_URL,
  programFor,
  tryPlugin,
} from "../../team/programs/plugins/mod.ts";
import {
  type LoadedProvider,
  loadProvider,
  providerNames,
} from "../../team/programs/process/mod.ts";
import { command } from "../../team/words.ts";
import { type Context, defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled, styled, type Text } from "../output/text.ts";
import { refuseInTurn } from "./consent.ts";

const MARKS: Record<Finding["status"], Text> = {
  passed: styled("green", "ok  "),
  failed: styled("red", "FAIL"),
  skipped: styled("yellow", "skip"),
};

export default defineCommand({
  usage: "NAME|PATH",
  about:
    "NAME is a built-in provider or an installed plugin. The code at a PATH is run as it is, " +
    "without being installed. The test spends about four short turns on your account, and up to " +
    "seven more on what the provider declares.",
  examples: ["lmctl plugin test ./acme.ts", "lmctl plugin test mock"],
  flags: { model: { value: "MODEL", help: "The model to spend the turns on" }, json: JSON_FLAG },
  arity: [1, 1],
  async run(args, context): Promise<number> {
    refuseInTurn(context, "test");
    const [given] = args.positionals;
    const options = { model: args.text("model"), json: args.has("json") };
    if (!/[./]/.test(given)) {
      refuseFileByName(given, context.cwd);
      return report(await loadProvider(given.toLowerCase()), options, context);
    }
    if (GIT_URL.test(given)) {
      throw new LmctlError("usage", "Cannot test a URL: its code would run unseen", {
        hint: "add it with `lmctl plugin add`, then test it by name",
      });
    }

    using trial = await tryPlugin(await fetchPlugin(given, context.cwd));
    const { provider, approval } = trial;
    const { written, pathLine } = provider.command ? ensureLauncher() : {};
    if (written && !pathLine) return await startAgain(written, given, context);
    const loaded = { provider, program: programFor(provider, approval) };
    return await report(loaded, options, context);
  },
});

/** A name never runs a file, but `plugin new NAME` has just written one. */
function refuseFileByName(name: string, cwd: string): void {
  if (providerNames().includes(name.toLowerCase())) return;
  const file = [`${name}.ts`, name].find((file) => ifExists(() => Deno.statSync(join(cwd, file))));
  if (!file) return;
  throw new LmctlError("invalid", `"${name}" is not an installed plugin`, {
    hint: `to test the code here, run ${command("plugin", "test", `./${file}`)}`,
  });
}

async function report(
  loaded: LoadedProvider,
  { model, json }: { model?: string; json: boolean },
  { channel, caller }: Context,
): Promise<number> {
  const { name } = loaded.provider;
  channel.err(labelled("notice", `testing ${name} with real turns, at whatever they cost you`));
  const checks: Finding[] = [];
  for await (const finding of checkConformance({ caller: await caller(), loaded, model })) {
    const { status, check, detail } = finding;
    checks.push(finding);
    if (!json) channel.out([MARKS[status], ` ${check}`, detail && styled("dim", `: ${detail}`)]);
  }
  const passed = checks.filter(({ status }) => status === "passed").length;
  const ok = passed === checks.length;
  if (json) printJson(channel, { ok, name, checks });
  else channel.out(`${name} passed ${passed} of ${checks.length} checks`);
  return ok ? 0 : 1;
}

/** Deno runs only what was on PATH at start-up, so a launcher written just now needs a new lmctl. */
async function startAgain(launcher: string, given: string, { channel }: Context): Promise<number> {
  const lmctl = (args: string[]): Deno.Command =>
    new Deno.Command("lmctl", { args, clearEnv: true, env: childEnv() });
  const version = await Promise.try(() => lmctl(["--version"]).output()).catch(() => undefined);
  if (new TextDecoder().decode(version?.stdout).trim() !== `lmctl ${manifest.version}`) {
    throw new LmctlError(
      "not_installed",
      `Wrote ${launcher}, which takes effect at the next start`,
      {
        hint: `run ${command("plugin", "test", given)} again`,
      },
    );
  }
  channel.err(labelled("notice", `wrote ${launcher}, which starts approved commands`));
  await channel.flush();
  return (await lmctl(Deno.args).spawn().status).code;
}
