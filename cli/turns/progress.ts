import { shareTerminal } from "../../team/base/git/mod.ts";
import {
  type Activity,
  callChain,
  type RunningTurn,
  type Watcher,
} from "../../team/programs/runtime/mod.ts";
import { every, formatDuration } from "../../team/time.ts";
import { excerpt } from "../../team/words.ts";
import { answerHint, askLines } from "../ask/view.ts";
import { takenByPrompt } from "../conversation/prompt_hook.ts";
import type { Channel } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { labelled, styled, type Text } from "../output/text.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;

/** Redraws live lines on a terminal until it is disposed of. `draw` gets the spinner's frame. */
export function animate(channel: Channel, draw: (frame: string) => Text[]): Disposable {
  const redraw = (): void =>
    channel.live(draw(SPINNER[Math.floor(Date.now() / FRAME_MS) % SPINNER.length]));
  let paused = false;
  const timer = channel.interactive ? every(FRAME_MS, () => paused || redraw()) : undefined;
  const sharing = shareTerminal({
    async pause(): Promise<void> {
      paused = true;
      channel.live([]);
      await channel.flush();
    },
    resume: () => paused = false,
  });
  return {
    [Symbol.dispose](): void {
      sharing[Symbol.dispose]();
      timer?.[Symbol.dispose]();
      channel.live([]);
    },
  };
}

/** Shows what a call's turns are doing: a live tree on a terminal, and warnings everywhere. */
export class Progress {
  readonly #channel: Channel;
  readonly #doing = new Map<RunningTurn, string>();
  readonly #animation: Disposable;

  constructor(channel: Channel) {
    this.#channel = channel;
    this.#animation = animate(channel, (frame) => this.#tree(frame));
  }

  readonly watch: Watcher = (turn, activity) => {
    warnOf(this.#channel, turn, activity);
    if (activity.type === "end") this.#doing.delete(turn);
    else if (saysWhatItDoes(activity)) this.#doing.set(turn, activity.text ?? "");
  };

  [Symbol.dispose](): void {
    this.#animation[Symbol.dispose]();
  }

  #tree(frame: string): Text[] {
    const turns = [...this.#doing.keys()];
    const shownParent = (turn: RunningTurn): RunningTurn | undefined =>
      callChain({ turn: turn.parent }).findLast((above) => this.#doing.has(above));
    const rows = (parent: RunningTurn | undefined, indent: string): Text[][] =>
      turns.filter((turn) => shownParent(turn) === parent).flatMap((turn) => [
        [
          [indent, styled("cyan", frame), " ", styled("bold", turn.member.alias)],
          styled("dim", formatDuration(Date.now() - turn.startedAt)),
          styled("dim", this.#doing.get(turn) ?? ""),
        ],
        ...rows(turn, `${indent}  `),
      ]);
    return table(rows(undefined, ""));
  }
}

/** Whether an activity's text can stand as what its member is doing now. */
export function saysWhatItDoes({ type }: Activity): boolean {
  return type !== "notice" && type !== "delta" && type !== "tool_result";
}

/** Whether an activity is a notice of nothing wrong. */
export function isRoutine(activity: Activity): boolean {
  return "isRoutine" in activity && activity.isRoutine === true;
}

/** Prints what a caller must not miss: retries, denied tools, requests and lmctl's notices. */
export function warnOf(channel: Channel, turn: RunningTurn, activity: Activity): void {
  if (takenByPrompt(channel, activity)) return;
  const { type, text = "" } = activity;
  const { alias } = turn.member;
  if (type === "retry") {
    channel.progress(labelled("notice", `${alias} is retrying: ${excerpt(text, 300)}`));
  }
  if (activity.type === "asked") {
    for (const line of [...askLines(activity.ask), answerHint(activity.ask)]) {
      channel.progress(line);
    }
  }
  if (type === "notice") channel.err(labelled(isRoutine(activity) ? "notice" : "warning", text));
  if (type === "denied") {
    const why = `access=${turn.grant.access}`;
    channel.err(labelled("warning", `${alias} was denied (${why}): ${excerpt(text, 300)}`));
  }
}
