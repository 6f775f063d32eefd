import type { CheckCommitListener, Trial, TrialResult } from "../../team/backlog/task/mod.ts";
import { formatDuration } from "../../team/time.ts";
import { someOf } from "../../team/words.ts";
import type { Channel } from "../output/channel.ts";
import { printError } from "../output/errors.ts";
import { labelled, styled, type Text } from "../output/text.ts";
import { shareCtrlC } from "../signals.ts";

/** A line that goes on for longer than this is shown in parts. */
const LONGEST_LINE = 65_536;

/** Shows the commands and their output as they run. With `--json`, only warnings are shown. */
export class CheckProgress implements CheckCommitListener, Disposable {
  readonly #channel: Channel;
  readonly #json: boolean;
  readonly #shared = new DisposableStack();
  #openLine = "";
  #hasBegun = false;

  constructor(channel: Channel, json: boolean) {
    this.#channel = channel;
    this.#json = json;
  }

  began({ members, commit, uncommitted }: Trial, of: number): void {
    if (!this.#hasBegun && uncommitted.length > 0 && !this.#json) {
      const text = `uncommitted changes are left out: ${someOf(uncommitted, 5)}`;
      this.#channel.err(labelled("notice", text));
    }
    if (this.#hasBegun) this.#show("");
    if (of > 1) this.#show(styled("bold", `${members.join(", ")}, on ${commit.slice(0, 7)}`));
    this.#hasBegun = true;
  }

  started(step: string, command: string, where: string): void {
    const label = where === "local" ? step : `${step} on ${where}`;
    this.#show([styled("cyan", `${label}:`), " ", styled("bold", command)]);
  }

  printed(text: string): void {
    if (this.#json) return;
    const lines = (this.#openLine + text).split("\n");
    this.#openLine = lines[lines.length - 1].length > LONGEST_LINE ? "" : lines.pop() ?? "";
    for (const line of lines) this.#channel.out(asLastDrawn(line));
  }

  ended({ commit, durationMs, failure }: TrialResult): void {
    this.#endLine();
    const passed = `${commit.slice(0, 7)} passed the check in ${formatDuration(durationMs)}`;
    if (!failure) this.#show([styled("green", "✓"), " ", passed]);
    else if (!this.#json) printError(this.#channel, failure);
  }

  warned(text: string): void {
    this.#endLine();
    this.#channel.err(labelled("warning", text));
  }

  async opening(dir: string): Promise<void> {
    this.#endLine();
    this.#channel.err(labelled("notice", `this shell is in ${dir}`));
    this.#channel.err(labelled("notice", "`exit` leaves it, and removes all that is there"));
    await this.#channel.flush();
    this.#shared.use(shareCtrlC());
  }

  [Symbol.dispose](): void {
    this.#endLine();
    this.#shared.dispose();
  }

  #show(line: Text): void {
    this.#endLine();
    if (!this.#json) this.#channel.out(line);
  }

  #endLine(): void {
    if (this.#openLine) this.printed("\n");
  }
}

/** A progress bar redraws its line after each carriage return. */
function asLastDrawn(line: string): string {
  return line.split("\r").findLast(Boolean) ?? "";
}
