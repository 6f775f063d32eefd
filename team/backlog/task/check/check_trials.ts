/** What `lmctl check` is to try: a team's different checks, and the commit for each. */
import { relative } from "node:path";
import { git, gitFields, STATUS } from "../../../base/git/mod.ts";
import type { Grant } from "../../../base/policy/mod.ts";
import { isTeamGranted } from "../../../base/store/mod.ts";
import { asError, LmctlError } from "../../../error.ts";
import type { Demands } from "../../../gate/mod.ts";
import { grantBeforeUse, refuseUnconfirmed } from "../../../members/access/mod.ts";
import {
  type AddressedMember,
  findMember,
  findTeamfile,
  loadTeam,
  memoryFolder,
} from "../../../members/teamfile/mod.ts";
import { checkoutOf } from "../../../members/worktree/mod.ts";
import { type Caller, isOperator } from "../../../programs/runtime/mod.ts";
import { demandsOfLine } from "../work/open_task.ts";
import { defaultLines, grantForTasks } from "../task_lines.ts";

/** The teamfile, the commit and the member, as they were typed. */
export interface TrialNames {
  team?: string;
  rev?: string;
  member?: string;
}

/** One check and set-up, which some members share, and the commit to try it on. */
export interface Trial {
  members: string[];
  checkout: string;
  commit: string;
  /** The changed files of the user's checkout, if the commit is its HEAD. */
  uncommitted: string[];
  demands: Demands;
}

export async function trialsOf(caller: Caller, options: TrialNames): Promise<Trial[]> {
  const { store } = caller.runtime;
  const team = loadTeam(store, findTeamfile(caller, options.team));
  const usual = defaultLines(team);
  const members = options.member === undefined
    ? team.members.filter((member) => usual.includes(member) || member.line.check)
    : [findMember(team, options.member)];
  const trials = new Map<string, Trial>();
  for (const member of members) {
    const grant = grantToTry(caller, { team, member });
    const checkout = await checkoutOf(store, grant.dir).catch((thrown) => {
      const { kind, hint } = asError(thrown);
      throw new LmctlError(kind, `Cannot find a commit to check in ${grant.dir}`, { hint });
    });
    const demands = {
      ...demandsOfLine({ store, options: {} }, member, { grant, checkout }),
      commands: grant.check ? [grant.check] : [],
    };
    const key = JSON.stringify([checkout, demands]);
    const trial = trials.get(key) ??
      { members: [], checkout, demands, ...await findCommit(checkout, team.path, options.rev) };
    trial.members.push(member.alias);
    trials.set(key, trial);
  }
  return [...trials.values()];
}

/**
 * Until a team's first use no member has run, so its lines are a person's own. Trying them confirms
 * nothing, which lets the person correct a check and try again without seeding.
 */
function grantToTry(caller: Caller, target: AddressedMember): Grant {
  if (!isOperator(caller)) return refuseUnconfirmed(caller, target);
  const isInUse = isTeamGranted(caller.runtime.store, target.team.path);
  return isInUse ? grantForTasks(caller, target) : grantBeforeUse(caller, target);
}

async function findCommit(
  checkout: string,
  teamfile: string,
  rev = "HEAD",
): Promise<Pick<Trial, "commit" | "uncommitted">> {
  const resolve = async (name: string): Promise<string> =>
    (await git(checkout, ["rev-parse", "--verify", "--end-of-options", name])).stdout.trim();
  // In two steps, because `:/text` takes all that follows it for the text.
  const [object, head] = await Promise.all([resolve(rev), resolve("HEAD")]);
  const commit = /^\w+$/.test(object) && await resolve(`${object}^{commit}`);
  if (!commit) {
    throw new LmctlError("invalid", `${checkout} has no commit "${rev}"`, {
      hint: rev.endsWith(".lmctl")
        ? "name a teamfile with --team"
        : "name a branch, a tag or a commit; `git log --oneline` lists some",
    });
  }
  const status = commit === head
    ? await gitFields(checkout, [...STATUS, "-z", "--no-renames"])
    : [];
  // The teamfile is read as it is now, and no check needs the memory that `plan` made beside it.
  const uncommitted = status.map((line) => line.slice(3))
    .filter((path) => path !== relative(checkout, teamfile))
    .filter((path) => !path.startsWith(`${relative(checkout, memoryFolder(teamfile))}/`));
  return { commit, uncommitted };
}
