/** What publishing has done for a task, or would do. */
import type { PublishedTask } from "../../team/backlog/task/mod.ts";
import { type Channel, printLines } from "../output/channel.ts";
import { labelled, styled } from "../output/text.ts";

const DID = { opened: "Opened", pushed: "Pushed", current: "Up to date:" };
const WOULD = { opened: "Would open", pushed: "Would push", current: "Up to date:" };

export function printPublished(
  channel: Channel,
  task: PublishedTask,
  { dryRun = false }: { dryRun?: boolean } = {},
): void {
  const { id, title, outcome, branch, base, pullRequest, body, answer, reason, hint } = task;
  const isOut = outcome !== "waiting" && outcome !== "failed";
  if (isOut) {
    const where = pullRequest?.url ?? `${branch}, for ${base}`;
    const shown = (dryRun ? body : answer)?.split("\n") ?? [];
    printLines(channel, [
      [
        `${(dryRun ? WOULD : DID)[outcome]} `,
        styled("bold", id),
        `  ${title}  `,
        styled("dim", where),
      ],
      ...shown.map((line) => `    ${line}`.trimEnd()),
    ]);
  }
  if (reason === null) return;
  channel.err(labelled("warning", `${id}${isOut ? "" : " isn't published"}: ${reason}`));
  if (hint) channel.err(labelled("hint", hint));
}
