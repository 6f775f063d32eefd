/** Starting and stopping a team's `task run`. */
import { dirname } from "node:path";
import { nextRun } from "../../team/backlog/task/mod.ts";
import { LmctlError } from "../../team/error.ts";
import { isObject } from "../../team/json.ts";
import { stopTaskRun } from "../../team/talk/member/mod.ts";
import { runDetached } from "../delegation/detach.ts";
import { CaptureChannel } from "../output/capture.ts";
import { type PageRequest, required } from "./request.ts";
import type { Started } from "./task_shapes.ts";
import { withWholePaths } from "./whole_paths.ts";

/** The flags that a page can add. None of them names a command, or takes a check off any task. */
const WITH_VALUE = ["budget", "until"];
const SWITCHES = ["ask", "allow-failing"];

/**
 * It is `task run --detach`, so the run is a process of its own with the relay's environment, and
 * outlives the relay. `kept` repeats the flags that the person was shown.
 */
export async function postStartRun({ caller, query }: PageRequest): Promise<Started> {
  const team = required(query, "team");
  const { kept, again } = nextRun(caller, team);
  if (query.get("kept") !== [...kept, ...again].join(" ")) {
    throw new LmctlError("invalid", "The flags that a run would keep have changed", {
      hint: "look at them again",
    });
  }
  const given = [
    ...WITH_VALUE.filter((name) => query.get(name)).map((name) => `--${name}=${query.get(name)}`),
    ...SWITCHES.filter((name) => query.get(name) === "yes").map((name) => `--${name}`),
  ];
  const flags = [...unlessGiven(again, given), ...given];
  const channel = new CaptureChannel({ gone: caller.signal });
  const argv = ["task", "run", `--team=${team}`, "--detach", "--json", ...flags];
  const code = await runDetached(argv, { channel, cwd: dirname(team) });
  caller.signal.throwIfAborted();
  if (code !== 0) throw new LmctlError("invalid", withWholePaths(failureIn(channel), team));
  return { warnings: channel.errors.match(/(?<=^warning: ).*/gm) ?? [] };
}

export async function postStopRun({ caller, query }: PageRequest): Promise<object> {
  return { stopped: await stopTaskRun(caller, required(query, "team")) };
}

/** Some flags and their values, without those that are given anew. */
function unlessGiven(words: readonly string[], given: readonly string[]): string[] {
  const names = given.map((flag) => flag.split("=")[0]);
  let flag = "";
  return words.filter((word) => !names.includes(flag = word.startsWith("--") ? word : flag));
}

/** A run tells its failure as JSON, but a wrong flag is told on the error output. */
function failureIn({ output, errors }: CaptureChannel): string {
  const last: unknown = JSON.parse(output.split("\n").at(-1) || "null");
  if (isObject(last) && typeof last.message === "string") return last.message;
  return errors.match(/^error: (.*)/m)?.[1] ?? "The run was stopped before it had started";
}
