/** The queue as it stands, with what each check is printing. */
import {
  ACTIVE_STATES,
  type Flake,
  flakesSince,
  queuePlaces,
  type TaskRow,
  taskRunOf,
  tasksOfTeam,
} from "../../../base/store/mod.ts";
import { ifExists } from "../../../error.ts";
import type { Caller } from "../../../programs/runtime/mod.ts";
import { liveTaskRun } from "../../../talk/member/mod.ts";

export interface LiveChecks {
  /** The queue in its order, and then the tasks that are still being checked alone. */
  checks: {
    id: string;
    title: string;
    queuePlace: number | null;
    /** It is null while the task has no check running. */
    runner: string | null;
    /** The end of what that has printed. Only the first few tasks have it. */
    output: string | null;
  }[];
  /** The latest flakes of the last run, and how many it has had. */
  flakes: Flake[];
  flakeCount: number;
}

const MOST_OUTPUTS = 16;
const MOST_FLAKES = 10;
const OUTPUT_BYTES = 4000;

export function liveChecksOf({ runtime: { store } }: Caller, team: string): LiveChecks {
  const places = queuePlaces(store, team);
  const rank = ({ name }: TaskRow): number => places.get(name) ?? Number.MAX_SAFE_INTEGER;
  const active = liveTaskRun(store, team) ? tasksOfTeam(store, team, ACTIVE_STATES) : [];
  const checks = active
    .filter(({ name, state, runner }) => places.has(name) || runner || state === "checking")
    .sort((a, b) => rank(a) - rank(b))
    .map((task, at) => ({
      id: task.name,
      title: task.title,
      queuePlace: places.get(task.name) ?? null,
      runner: task.runner,
      output: at < MOST_OUTPUTS ? liveOutputOf(task) : null,
    }));
  const since = taskRunOf(store, team)?.startedAt ?? Date.now();
  const flakes = flakesSince(store, since).filter((flake) => flake.team === team);
  return { checks, flakes: flakes.slice(-MOST_FLAKES), flakeCount: flakes.length };
}

/** The last whole lines of a running check's log, in which secrets are already blanked out. */
export function liveOutputOf({ runner, liveLog }: TaskRow): string | null {
  if (!runner || !liveLog) return null;
  using file = ifExists(() => Deno.openSync(liveLog));
  if (!file) return "";
  const start = file.seekSync(
    Math.max(0, file.statSync().size - OUTPUT_BYTES),
    Deno.SeekMode.Start,
  );
  const bytes = new Uint8Array(OUTPUT_BYTES);
  const text = new TextDecoder().decode(bytes.subarray(0, file.readSync(bytes) ?? 0));
  return start > 0 ? text.replace(/^.*\n(?=.)/, "") : text;
}
