/** What every provider must do, checked with real turns. */
import type { Session } from "../../../providers/contract.ts";
import { onDisk } from "../../error.ts";
import { childEnv, removePath } from "../../base/platform/mod.ts";
import { asProviderFault, redactor } from "../process/mod.ts";
import { settlesWithin } from "../../time.ts";
import { excerpt } from "../../words.ts";
import { type Check, LONG_TASK, replyOf, type Started, STOP_MS } from "./check.ts";
import { declaredChecks } from "./declared_checks.ts";
import { type Outcome, type Subject, TestTurn } from "./test_turn.ts";

/** How one check went. */
export interface Finding {
  check: string;
  status: "passed" | "failed" | "skipped";
  detail: string;
}

const QUESTION = "What is the code word that I gave you? Reply with only that.";
const START_MS = 5000;

const LATER_CHECKS: Record<string, Check> = {
  "resume remembers": resumeRemembers,
  "the model is observed or declared unknown": observeModel,
  "an unknown session is an error": unknownSession,
  "cancelling leaves no process": cancel,
};

/** Runs the checks in an empty temporary folder, and yields each finding as it comes. */
export async function* checkConformance(given: Omit<Subject, "dir">): AsyncGenerator<Finding> {
  const dir = onDisk("make a temporary folder", () => Deno.realPathSync(Deno.makeTempDirSync()));
  const subject = { ...given, dir };
  let started: Started | undefined;
  try {
    yield await finding(subject, "launch gives an id", async () => {
      started = await launch(subject);
      return started.session.id;
    });
    const declared = declaredChecks(subject.loaded.provider);
    for (const [check, run] of [...Object.entries(LATER_CHECKS), ...declared]) {
      const known = started;
      yield known
        ? await finding(subject, check, () => run(subject, known))
        : { check, status: "skipped", detail: "there is no session" };
    }
  } finally {
    removePath(dir);
  }
}

async function finding(
  { caller }: Subject,
  check: string,
  run: () => Promise<string>,
): Promise<Finding> {
  const shown = (text: string): string => excerpt(redactor(childEnv())(text), 1000);
  try {
    return { check, status: "passed", detail: shown(await run()) };
  } catch (thrown) {
    caller.signal.throwIfAborted();
    return { check, status: "failed", detail: shown(asProviderFault(thrown).explanation) };
  }
}

async function launch(subject: Subject): Promise<Started> {
  const codeWord = `heron-${crypto.randomUUID().slice(0, 8)}`;
  const outcome = await say(subject, `Remember the code word ${codeWord}. Reply with only OK.`);
  replyOf(outcome);
  if (!outcome.session) throw new Error("it yielded no `session` event before its result");
  return { session: outcome.session, model: outcome.model, codeWord };
}

async function resumeRemembers(subject: Subject, started: Started): Promise<string> {
  const ask = async (text: string): Promise<string> => {
    const outcome = await say(subject, text, started.session);
    started.session = outcome.session ?? started.session;
    return replyOf(outcome);
  };
  const reply = await ask(QUESTION);
  if (reply.toLowerCase().includes(started.codeWord)) return "it gave the code word back";
  // A scripted provider echoes what it has no directive for. All that it can recall is a count.
  if (reply === QUESTION && await ask("!turns") === "3") {
    return "it is scripted, and counted 3 turns";
  }
  throw new Error(`asked for the code word ${started.codeWord}, it said: ${reply}`);
}

async function observeModel(subject: Subject, started: Started): Promise<string> {
  await using probe = new TestTurn(subject);
  const { provider } = subject.loaded;
  const model: unknown = await probe.inTime(provider.observeModel(started.session, probe.host));
  if (model === undefined) return started.model ?? "declared unknown";
  if (typeof model === "string" && model) return started.model ?? model;
  throw new Error(`observeModel must give a name or undefined, but gave ${JSON.stringify(model)}`);
}

async function unknownSession(subject: Subject): Promise<string> {
  const session = { id: crypto.randomUUID(), dir: subject.dir };
  const { end, strayed } = await say(subject, "Reply with only OK.", session);
  if (strayed) return "it starts another session, which lmctl reports as session_not_found";
  if (end?.type === "result") throw new Error("it answered as if the session existed");
  if (!end) throw new Error("it ended with no `failure` event");
  return end.kind === "session_not_found"
    ? end.kind
    : `${end.kind}, though session_not_found would tell the user what to do`;
}

async function cancel(subject: Subject, { session }: Started): Promise<string> {
  await using probe = new TestTurn(subject);
  let ended = false;
  const turn = probe.turn(LONG_TASK, session).catch(() => {}).then(() => ended = true);
  await settlesWithin(Promise.race([probe.begun, turn]), START_MS);
  const endedFirst = ended;
  const left = await probe.cancel();
  if (left.length > 0) throw new Error(`these processes still run: ${left.join(", ")}`);
  if (!await settlesWithin(turn, STOP_MS)) throw new Error("it ran on after `host.signal` aborted");
  return endedFirst ? "the turn ended before it could be cancelled" : "";
}

async function say(subject: Subject, text: string, session?: Session): Promise<Outcome> {
  await using probe = new TestTurn(subject);
  return await probe.inTime(probe.turn(text, session));
}
