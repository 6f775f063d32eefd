import { isAbsolute, join } from "node:path";
import { LmctlError } from "../../team/error.ts";
import {
  checkedPlan,
  checkModels,
  existingInbox,
  exists,
  type FlowRun,
  type FlowSettings,
  type Plan,
  PLAN_FILE,
  resumeCommand,
  resumeRun,
  runFlow,
  runStateIn,
  startRun,
} from "../../team/backlog/flow/mod.ts";
import { checkInboxName } from "../../team/talk/inbox/mod.ts";
import { checkText } from "../../team/talk/mail/mod.ts";
import { realPath, shortPath } from "../../team/base/platform/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { defineCommand } from "../command.ts";
import type { Channel } from "../output/channel.ts";
import { labelled } from "../output/text.ts";
import { withOperatorFlags } from "../turns/operator_flags.ts";
import {
  FLOW_FLAGS,
  type FlowArguments,
  limitsIn,
  pathIn,
  SET_AT_START,
  settingsIn,
} from "./flags.ts";
import { fromLionagi } from "./lionagi.ts";
import { FlowProgress } from "./progress.ts";
import { printSummary } from "./summary.ts";

export default defineCommand({
  usage: 'WHO "JOB"',
  about: "WHO is a provider, provider/model or a teamfile. An orchestrator on that model, or the " +
    "teamfile's Lead, writes the plan: a JSON file that you can edit and run again.",
  examples: [
    'lmctl flow claude/sonnet "Survey async patterns, then review it" --save run',
    "lmctl flow codex --plan plan.json --team-attach docs-pass",
    "lmctl flow --resume run",
  ],
  flags: FLOW_FLAGS,
  translate: fromLionagi,
  arity: [0, 2],
  async run(args, { channel, caller: open }): Promise<number> {
    const caller = withOperatorFlags(await open(), args);
    const json = args.choice("output", ["text", "json"]) === "json" || args.has("json");
    const [dryRun, resumed] = [
      args.has("dry-run"),
      args.text("resume")?.replace(/(^|\/)plan\.json$/, "$1."),
    ];
    const view = { channel, cwd: caller.cwd, json, dryRun };
    const live = resumed && dryRun && runStateIn(caller, pathIn(caller, resumed));
    if (live && live.running) {
      return printSummary(live, { ...view, resume: resumeCommand(caller, live.folder) });
    }

    using held = new DisposableStack();
    const call = { args, caller, channel, held };
    const { run, plan } = resumed === undefined ? await start(call) : await resume(call, resumed);
    const progress = held.use(new FlowProgress(run, view));
    progress.started(args.has("detach"));
    if (args.has("detach")) channel.release();
    run.listener = progress;
    await runFlow(run, { plan, dryRun });
    held.dispose();

    const state = runStateIn(caller, run.folder);
    if (!state) return 1;
    return printSummary(state, {
      ...view,
      resume: resumeCommand(caller, run.folder),
      troubled: run.troubled,
    });
  },
});

interface Call {
  args: FlowArguments;
  caller: Caller;
  channel: Channel;
  held: DisposableStack;
}

/** Checks all that it can before the run's folder is touched. */
async function start(call: Call): Promise<{ run: FlowRun; plan?: Plan }> {
  const { args, caller } = call;
  const [, task] = args.positionals;
  const [source, save] = [args.text("plan"), args.text("save")];
  if (source === undefined && task === undefined) {
    throw new LmctlError("usage", "A flow needs WHO and a TASK, or --plan, or --resume");
  }
  if (save === "") throw new LmctlError("usage", "--save needs DIR");
  if (task !== undefined) checkText(task);
  const settings = settingsIn(args, caller);
  await checkModels(settings);
  if (settings.inbox) {
    settings.inbox.id = (await existingInbox(caller, settings))?.id;
    if (settings.inbox.id === undefined) checkInboxName(settings.inbox.name);
  }
  const read = source === undefined
    ? undefined
    : await planIn(call, settings, { path: source, given: true });
  const plan = read && { ...read, task: task ?? read.task };
  const run = call.held.use(startRun(caller, {
    task: plan?.task ?? task,
    plan,
    settings,
    folder: save && pathIn(caller, save),
    planFile: source && realPath(pathIn(caller, source)),
  }));
  return { run, plan };
}

/** The plan is read again, so that edits to it count. */
async function resume(call: Call, folder: string): Promise<{ run: FlowRun; plan?: Plan }> {
  const { args, caller } = call;
  const fixed = SET_AT_START.find((name) => args.has(name));
  if (fixed || args.positionals.length > 0) {
    const what = fixed ? `--${fixed}` : "WHO or TASK";
    throw new LmctlError("usage", `--resume takes no ${what}: the run keeps what it started with`);
  }
  const run = call.held.use(resumeRun(caller, pathIn(caller, folder), limitsIn(args, caller)));
  const path = join(run.folder, PLAN_FILE);
  if (exists(path)) return { run, plan: await planIn(call, run.settings, { path }) };
  // An agent may have removed the file. The store has the plan as it last started.
  const kept = runStateIn(caller, run.folder)?.plan;
  return {
    run,
    plan: kept && await planIn(call, run.settings, { path, text: JSON.stringify(kept) }),
  };
}

async function planIn(
  { caller, channel }: Call,
  settings: FlowSettings,
  { path, text, given = false }: { path: string; text?: string; given?: boolean },
): Promise<Plan> {
  return await checkedPlan(caller, settings, {
    text: text ?? await channel.read(path),
    source: isAbsolute(path) ? shortPath(path, caller.cwd) : path,
    given,
    warn: (text) => channel.err(labelled("warning", text)),
  });
}
