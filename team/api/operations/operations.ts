/** What a script can ask for. To add an operation, give it a line in `Signatures` and one below. */
import type { Json } from "../../../providers/contract.ts";
import { type Answer, answerAsk, listAsks } from "../../turn/ask/mod.ts";
import { seedTeam, steerMember } from "../../talk/member/mod.ts";
import type { Ask } from "../../programs/runtime/mod.ts";
import { followBranches, listTasks, type TaskView } from "../../backlog/task/mod.ts";
import { findTeamfile, resolveAddress, splitTeamWords } from "../../members/teamfile/mod.ts";
import { type ChatFields, chatOperation } from "./chat_operation.ts";
import { RequestFlags } from "./fields.ts";
import type { Operation } from "./operation.ts";
import { type ChatResult, type Failure, failureOf } from "./results.ts";
import {
  type AddTaskFields,
  addTaskOperation,
  type RunTasksFields,
  runTasksOperation,
  type TaskRunResult,
} from "./task_operations.ts";

/** Each operation's request and result. Both are plain data, since they may travel as JSON. */
export interface Signatures {
  seed: {
    request: { path: string; timeoutMs?: number };
    result: { status: "ok"; seeded: string[] } | Failure;
  };
  chat: { request: ChatFields; result: ChatResult };
  steer: {
    request: { member: string; text: string; now?: boolean; waitMs?: number };
    result: { status: "delivered" | "queued" };
  };
  listAsks: { request: object; result: { status: "ok"; asks: Ask[] } };
  answer: { request: { id: string; text: string }; result: { status: "ok" } };
  approve: { request: { id: string; always?: boolean }; result: { status: "ok" } };
  deny: { request: { id: string; reason?: string }; result: { status: "ok" } };
  addTask: { request: AddTaskFields; result: { status: "ok"; task: TaskView } };
  listTasks: { request: { team: string }; result: { status: "ok"; tasks: TaskView[] } };
  runTasks: { request: RunTasksFields; result: TaskRunResult };
}

export const OPERATIONS: { [Name in keyof Signatures]: Operation<Signatures[Name]["result"]> } = {
  seed: {
    async run(caller, request) {
      const timeoutMs = new RequestFlags(request).timeLimit("timeout");
      const { file, aliases } = splitTeamWords(caller, [request.string("path") ?? ""]);
      const path = findTeamfile(caller, file);
      const { seeded } = await seedTeam(caller, { path, aliases, timeoutMs });
      const failures = seeded.flatMap(({ error }) => error ? failureOf(error) : []);
      if (failures.length === 0) {
        return {
          status: "ok",
          seeded: seeded.map(({ member }) => member.alias),
        };
      }
      return { ...failures[0], message: failures.map(({ message }) => message).join("\n") };
    },
  },
  chat: chatOperation,
  steer: {
    async run(caller, request) {
      const { member } = resolveAddress(caller, request.string("member") ?? "");
      const { status } = await steerMember(caller, member, {
        text: request.string("text") ?? "",
        now: request.boolean("now"),
        waitMs: new RequestFlags(request).duration("wait"),
      });
      return { status };
    },
  },
  listAsks: { run: (caller) => ({ status: "ok", asks: listAsks(caller) }) },
  answer: answering((request) => ({ type: "answer", text: request.string("text") ?? "" })),
  approve: answering((request) => ({ type: "approve", always: request.boolean("always") })),
  deny: answering((request) => ({ type: "deny", reason: request.string("reason") })),
  addTask: addTaskOperation,
  listTasks: {
    async run(caller, request): Promise<{ status: "ok"; tasks: TaskView[] }> {
      const team = findTeamfile(caller, request.string("team"));
      await followBranches(caller, { team });
      return { status: "ok", tasks: listTasks(caller, team) };
    },
  },
  runTasks: runTasksOperation,
};

function answering(answerIn: (request: Json) => Answer): Operation<{ status: "ok" }> {
  return {
    run(caller, request) {
      answerAsk(caller, request.string("id") ?? "", answerIn(request));
      return { status: "ok" };
    },
  };
}
