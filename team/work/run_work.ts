import type { MemberRef } from "../base/store/mod.ts";
import type { Caller } from "../programs/runtime/mod.ts";
import { Author } from "./author.ts";
import { judgeInFolder } from "./folder_judge.ts";
import { runRounds } from "./rounds.ts";
import type { WorkRequest, WorkResult } from "./work_request.ts";

/** Has a member do some work in its own folder, in as many rounds as it takes to pass. */
export function runWork(caller: Caller, member: MemberRef, work: WorkRequest): Promise<WorkResult> {
  const run = async (): Promise<WorkResult> => {
    using author = new Author(caller, member, work);
    const { reply, round } = await author.stoppingItsGits(() =>
      runRounds(author, judgeInFolder(work))
    );
    return { ...author.result(reply), round };
  };
  return caller.runtime.track(run());
}
