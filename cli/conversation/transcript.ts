import {
  type Activity,
  callChain,
  type RunningTurn,
  type Watcher,
} from "../../team/programs/runtime/mod.ts";
import { formatDuration } from "../../team/time.ts";
import { count } from "../../team/words.ts";
import type { Channel } from "../output/channel.ts";
import { fit } from "../output/layout.ts";
import { styled, type Text } from "../output/text.ts";
import { animate, warnOf } from "../turns/progress.ts";
import { StreamedText } from "./streamed_text.ts";

/** Of a longer message from the person, only so many lines are printed back. */
const ECHOED_LINES = 12;

/** What a conversation shows above its prompt: the member's words, and a line for each step. */
export class Transcript {
  readonly #channel: Channel;
  readonly #memberId: number;
  readonly #stream: StreamedText;
  readonly #running = new Set<RunningTurn>();
  #animation?: Disposable;
  #frame = "";
  /** All that the member has been seen to say in this turn. */
  #said = "";
  /** Whether the member's current message is coming in fragments. */
  #streaming = false;
  /** A message that was cut short. It is printed only if the reply turns out to be another. */
  #shortened?: string;

  constructor(channel: Channel, memberId: number) {
    this.#channel = channel;
    this.#memberId = memberId;
    this.#stream = new StreamedText(channel);
  }

  readonly watch: Watcher = (turn, activity) => {
    if (activity.type === "start") this.#running.add(turn);
    if (activity.type === "end") this.#running.delete(turn);
    if (turn.member.id === this.#memberId) this.#showOwn(turn, activity);
    else this.#showStep(turn, activity);
    warnOf(this.#channel, turn, activity);
    this.#draw();
  };

  /** Prints back what the person sent. */
  echo(text: string): void {
    const lines = text.trimEnd().split("\n");
    const more = lines.splice(ECHOED_LINES).length;
    this.#channel.progress([
      ["\n", styled("cyan", "› "), styled("bold", lines.join("\n  ")), "\n"],
      more > 0 ? styled("dim", `  and ${count(more, "more line")}\n`) : "",
    ]);
  }

  /** Ends a turn with its reply, unless that has already been seen. A failure has none. */
  endTurn(reply = ""): void {
    if (this.#shortened && reply.startsWith(this.#shortened.slice(0, -1))) {
      this.#shortened = undefined;
    }
    this.#endMessage();
    const bare = (text: string): string => text.replace(/\s/g, "");
    if (!bare(this.#said).endsWith(bare(reply))) this.#say(reply);
    this.#stream.end();
    this.#said = "";
    this.#draw();
  }

  [Symbol.dispose](): void {
    this.#running.clear();
    this.#draw();
  }

  #showOwn(turn: RunningTurn, activity: Activity): void {
    const { type, text = "" } = activity;
    if (type === "delta") {
      this.#streaming = true;
      return this.#say(text);
    }
    if (type === "end") return this.#stream.end();
    if (type !== "text" && type !== "tool" && type !== "denied" && type !== "asked") {
      return type === "tool_result" ? this.#showStep(turn, activity) : undefined;
    }
    const isNew = type === "text" && !this.#streaming;
    this.#endMessage();
    if (isNew && text.endsWith("…")) this.#shortened = text;
    else if (isNew) this.#say(`${text.trimEnd()}\n`);
    this.#showStep(turn, activity);
  }

  #showStep(turn: RunningTurn, activity: Activity): void {
    const isOwn = turn.member.id === this.#memberId;
    const { alias } = turn.member;
    const who = isOwn ? "" : styled("bold", alias, " ");
    const print = (...line: Text[]): void =>
      this.#channel.progress(fit([indentOf(turn), ...line], this.#channel.columns));
    if (activity.type === "tool") print(styled("cyan", "▸ "), who, styled("dim", activity.text));
    if (activity.type === "tool_result" && activity.exitCode) {
      const lastLine = activity.text.trimEnd().split("\n").at(-1) ?? "";
      print(styled("red", `  exit ${activity.exitCode} `), styled("dim", lastLine));
    }
    if (isOwn) return;
    if (activity.type === "text") print("  ", who, styled("dim", activity.text));
    if (activity.type === "end") {
      print("  ", who, styled("dim", `worked for ${formatDuration(Date.now() - turn.startedAt)}`));
    }
  }

  #say(text: string): void {
    this.#said += text;
    this.#stream.write(text);
  }

  #endMessage(): void {
    if (this.#shortened) this.#say(this.#shortened);
    this.#stream.end();
    this.#shortened = undefined;
    this.#streaming = false;
  }

  #draw(): void {
    if (this.#running.size === 0) {
      this.#animation?.[Symbol.dispose]();
      this.#animation = undefined;
      return;
    }
    this.#animation ??= animate(this.#channel, (frame) => this.#liveLines(frame));
    this.#channel.live(this.#liveLines(this.#frame));
  }

  #liveLines(frame: string): Text[] {
    this.#frame = frame;
    const { unfinished } = this.#stream;
    const turns = [...this.#running].map((turn) => [
      [indentOf(turn), styled("cyan", frame || " "), " ", styled("bold", turn.member.alias), " "],
      styled("dim", formatDuration(Date.now() - turn.startedAt)),
    ]);
    return [...unfinished ? [unfinished] : [], ...turns];
  }
}

function indentOf(turn: RunningTurn): string {
  return "  ".repeat(callChain({ turn }).length - 1);
}
