import type { Ask } from "../../team/programs/runtime/mod.ts";
import { labelled, styled, type Text } from "../output/text.ts";

/** An approval of finished work has no turn that waits for it, so something must take that work up. */
export const AFTER_WORK_APPROVAL: Text = labelled(
  "hint",
  "the next `lmctl task run` or `lmctl merge` goes on from there, unless a run is going now",
);

/** A request as a person reads it. What the member wrote is indented, so it can't pass for lmctl's. */
export function askLines(ask: Ask, who: string = ask.member): Text[] {
  const verb = ask.kind === "question" ? "asks" : "needs approval for";
  const choices = ask.choices.length > 0 ? [`Choices: ${ask.choices.join(", ")}`] : [];
  return [
    [styled("yellow", ask.id), " ", styled("bold", who), ` ${verb}:`],
    ...[ask.text, ...choices].flatMap((text) => text.split(/\r?\n/)).map((line) => `    ${line}`),
  ];
}

/** The commands that answer a request. */
export function answerHint({ id, kind, command }: Ask): Text {
  return styled(
    "dim",
    kind === "question"
      ? `  lmctl answer ${id} "TEXT"`
      : `  lmctl approve ${id}${
        command === null ? "" : " [--always]"
      }, or lmctl deny ${id} ["WHY"]`,
  );
}
