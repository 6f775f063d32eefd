import { addTask, runTasks, tally, taskFromText, type TaskView } from "../../backlog/task/mod.ts";
import { checksIn, RequestFlags, textsIn, withAsk } from "./fields.ts";
import type { Operation } from "./operation.ts";
import type { TaskRunOptions } from "./options.ts";
import { type Failure, failureOf } from "./results.ts";

export interface AddTaskFields {
  team: string;
  text: string;
  id?: string;
  after?: readonly string[];
  member?: string;
  check?: string;
}

export type RunTasksFields = Omit<TaskRunOptions, "signal"> & { team: string };

export type TaskRunResult = ({ status: "ok" } | Failure) & { tasks: TaskView[] };

export const addTaskOperation: Operation<{ status: "ok"; task: TaskView }> = {
  run(caller, request) {
    const task = addTask(caller, request.string("team"), {
      ...taskFromText(request.string("text") ?? ""),
      id: request.string("id"),
      after: textsIn(request, "after"),
      for: request.string("member"),
      check: request.string("check")?.trim(),
    });
    return { status: "ok", task };
  },
};

export const runTasksOperation: Operation<TaskRunResult> = {
  async run(caller, request) {
    const flags = new RequestFlags(request);
    const { ok, tasks, fault } = await runTasks(withAsk(caller, request), {
      team: request.string("team"),
      parallel: flags.count("parallel"),
      into: request.string("into"),
      allowFailing: request.boolean("allowFailing"),
      noVerify: request.boolean("noVerify"),
      runners: textsIn(request, "runners"),
      ids: textsIn(request, "ids"),
      escalate: request.string("escalate"),
      defaults: request.boolean("defaults"),
      timeoutMs: flags.timeLimit("timeout"),
      maxUsd: flags.dollars("budget"),
      ...checksIn(request),
    });
    const reason = fault ?? (ok ? undefined : caller.signal.reason);
    if (reason) return { ...failureOf(reason), tasks };
    if (ok) return { status: "ok", tasks };
    return { status: "error", message: `Not every task has landed: ${tally(tasks)}`, tasks };
  },
};
