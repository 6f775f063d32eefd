import type { MemberName } from "../../team/talk/mail/mod.ts";
import { type PastTurn, TURN_KINDS } from "../../team/observe/mod.ts";
import { labelOf } from "../../team/members/teamfile/mod.ts";
import { formatDuration, isoTime, localTime } from "../../team/time.ts";
import { count, price } from "../../team/words.ts";
import { type Channel, printJson, printLines } from "../output/channel.ts";
import { fit, wrap } from "../output/layout.ts";
import { styled, type Text } from "../output/text.ts";
import { usageJson } from "../turns/reply.ts";

const PROMPT_LINES = 8;
const EVENTS_SHOWN = 12;
const OUTPUT_LINES = { passed: 3, failed: 15 };

/** Prints turns. Shown a turn again, it prints only what is new in it. */
export class TurnPrinter {
  readonly #channel: Channel;
  readonly #member: MemberName;
  readonly #json: boolean;
  readonly #shown = new Map<string, { eventId: number; ended: boolean }>();
  #lastKey?: string;

  constructor(channel: Channel, member: MemberName, json: boolean) {
    this.#channel = channel;
    this.#member = member;
    this.#json = json;
  }

  show(turn: PastTurn): void {
    // It has its member, but its message isn't recorded yet.
    if (turn.state === "running" && turn.prompt === "" && turn.kind !== "terminal") return;
    const key = turn.run ? String(turn.run.id) : `${turn.startedAt} ${turn.prompt.slice(0, 100)}`;
    const before = this.#shown.get(key);
    const ended = turn.run ? turn.state !== "running" : turn.reply !== null;
    const events = turn.events.filter(({ id }) => id > (before?.eventId ?? 0));
    if (before?.ended || (before && !ended && events.length === 0)) return;
    const gap = this.#shown.size > 0 ? [""] : [];
    this.#shown.set(key, { eventId: turn.events.at(-1)?.id ?? 0, ended });
    if (this.#json) return printJson(this.#channel, turnJson(turn));
    // Tasks run side by side, so lines that follow another turn's say whose they are.
    const heading = key === this.#lastKey ? [] : [...gap, this.#heading(turn)];
    this.#lastKey = key;
    printLines(this.#channel, [
      ...heading,
      ...before ? [] : this.#prompt(turn),
      ...this.#events(
        // The events of a check or a review only repeat its texts.
        TURN_KINDS[turn.kind].judging
          ? []
          : events.filter(({ type, text }) => type !== "text" || !isStartOf(turn.reply, text)),
      ),
      ...ended ? this.#ending(turn) : [],
    ]);
  }

  #heading(turn: PastTurn): Text {
    const { kind, sender, startedAt, state, session = this.#member.alias } = turn;
    const from = sender
      ? sender.team === this.#member.team ? sender.alias : labelOf(sender)
      : "operator";
    const when = startedAt === null ? "" : `${localTime(startedAt)}  `;
    const { judging, shownAs } = TURN_KINDS[kind];
    const doing = judging ? shownAs : "running";
    const running = state === "running" ? styled("green", `  ${doing}`) : "";
    return [
      styled("dim", when),
      styled("bold", judging ? `${session}'s work` : `${from} → ${session}`),
      styled("dim", `  ${kind}${turn.standIn ? `, on its stand-in ${turn.standIn}` : ""}`),
      running,
    ];
  }

  #prompt({ prompt, kind }: PastTurn): Text[] {
    const all = prompt === "" ? [] : prompt.trimEnd().split(/\r?\n/);
    const lines = all.flatMap((line) => this.#wrapped(line));
    const shown = lines.slice(0, TURN_KINDS[kind].briefing ? 1 : PROMPT_LINES);
    const more = lines.length > shown.length
      ? [`… ${count(lines.length - shown.length, "more line")}`]
      : [];
    return [...shown, ...more].map((line) =>
      styled("cyan", `${kind === "check" ? "$" : ">"} ${line}`)
    );
  }

  #events(events: PastTurn["events"]): Text[] {
    const earlier = events.length - EVENTS_SHOWN;
    const lines = events.slice(-EVENTS_SHOWN).flatMap(eventLines);
    const skipped = earlier > 0 ? [styled("dim", `· ${count(earlier, "earlier step")}`)] : [];
    return [...skipped, ...lines.map((line) => fit(line, this.#channel.columns))];
  }

  #ending({ run, reply, error, kind }: PastTurn): Text[] {
    const said = kind === "check"
      ? lastLines(reply ?? "", error ? OUTPUT_LINES.failed : OUTPUT_LINES.passed)
      : reply?.trimEnd().split(/\r?\n/).flatMap((line) => this.#wrapped(line)) ?? [];
    const why = error ? this.#wrapped(`${error.kind}: ${error.message}`) : [];
    const facts = [
      run?.endedAt && formatDuration(run.endedAt - run.startedAt),
      run?.model,
      run?.usage.costUsd &&
      price({ costUsd: run.usage.costUsd, costEstimated: run.usage.costEstimated === true }),
    ].filter(Boolean);
    return [
      ...said.map((line) => line && `  ${line}`),
      ...why.map((line, i) => styled("red", `${i ? " " : "✗"} ${line}`)),
      ...facts.length > 0 ? [styled("dim", `${error ? " " : "✓"} ${facts.join(" · ")}`)] : [],
    ];
  }

  /** Prose is wrapped for a person. Indented lines are likely code, and a pipe gets all as it is. */
  #wrapped(line: string): string[] {
    const width = this.#channel.columns - 2;
    return !this.#channel.interactive || line.length <= width || /^\s/.test(line)
      ? [line]
      : wrap(line, width);
  }
}

export function turnJson({ run, ...turn }: PastTurn): object {
  return {
    id: run?.id ?? null,
    kind: turn.kind,
    state: turn.state,
    session: turn.session ?? null,
    standIn: turn.standIn ?? null,
    from: turn.sender ? labelOf(turn.sender) : null,
    startedAt: isoTime(turn.startedAt),
    endedAt: isoTime(run?.endedAt),
    prompt: turn.prompt,
    events: turn.events.map(({ at, type, text, exitCode }) => (
      { at: isoTime(at), type, text, ...type === "tool_result" && { exitCode: exitCode ?? null } }
    )),
    replyText: turn.reply,
    errorKind: turn.error?.kind ?? null,
    message: turn.error?.message ?? null,
    model: run?.model ?? null,
    usage: usageJson(run?.usage ?? {}),
  };
}

function eventLines({ type, text, exitCode }: PastTurn["events"][number]): Text[] {
  if (type === "tool" || type === "text") return [styled("dim", `· ${text}`)];
  if (type === "steered") return [styled("cyan", `> ${text}`)];
  if (type === "asked") return [styled("yellow", `? ${text}`)];
  if (type === "ask_closed") return [styled("dim", `· ${text}`)];
  if (type !== "tool_result") return [styled("yellow", `! ${type}: ${text}`)];
  const output = lastLines(text, OUTPUT_LINES.passed).map((line) => styled("dim", `  │ ${line}`));
  const end = styled(exitCode ? "red" : "dim", `  └ exit code ${exitCode}`);
  return typeof exitCode === "number" ? [...output, end] : output;
}

function lastLines(output: string, most: number): string[] {
  const lines = output.trim() ? output.trimEnd().split(/\r?\n/) : [];
  const earlier = lines.length - most;
  return earlier > 1 ? [`… ${earlier} earlier lines`, ...lines.slice(-most)] : lines;
}

/** A turn's last words are stored twice: cut short as an event, and whole as the reply. */
function isStartOf(reply: string | null, text: string): boolean {
  return reply === text || (text.endsWith("…") && reply?.startsWith(text.slice(0, -2)) === true);
}
