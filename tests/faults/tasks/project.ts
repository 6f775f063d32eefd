/** A repository whose set-up, check and git can be held at a chosen step, and tasks for it. */
import { findProgram } from "../../../team/base/platform/programs.ts";
import { Repository } from "../../support/repository.ts";

export const BRANCH = "lmctl/team/landed";
export const ROUNDS = 2;

const TEAM = `_DEFAULTS_ setup="sh setup.sh" check="sh check.sh" rounds=${ROUNDS}
_MEMBER_ alias=Lead provider=mock
_MEMBER_ alias=Coder provider=mock reviewer=Reviewer
_MEMBER_ alias=Limited provider=claude fallback=mock reviewer=Reviewer
_MEMBER_ alias=Reviewer provider=mock access=read
`;

/** `reach STEP` is true for the one process that comes to the step that the round is waiting for. */
const REACH =
  `reach() { [ -e "$HOME/await-$1" ] && mv "$HOME/await-$1" "$HOME/reached" 2>/dev/null; }`;
/** A set-up or check that is held never ends, so only lmctl can end it. */
const HANG = `while [ -d "$HOME" ]; do sleep 1; done`;

const FILES = {
  // It fails on a file that says "bad", on two files that don't go together, and on two of three.
  "rules.sh": `
for file in $(grep -l "bad fixable" *.txt 2>/dev/null); do echo "!write $file good"; done
for left in *-left.txt; do [ -e "\${left%left.txt}right.txt" ] && exit 1; done
[ "$(ls *-of-three.txt 2>/dev/null | grep -c .)" = 2 ] && exit 1
! grep -E "^bad|^<<<<<<<" *.txt 2>/dev/null | grep .
`,
  "setup.sh": `${REACH}
: > half-set-up
case $PWD in */checkouts/*) reach check-setup ;; *) reach setup ;; esac && ${HANG}
: > set-up
`,
  "check.sh": `${REACH}
[ -e set-up ] || exit 2
ls written-by-check-* >> "$HOME/inherited" 2>/dev/null
: > "written-by-check-$$"
reach check && ${HANG}
# Unlike a candidate, a merged result already has the message that it is to land with.
if git log -1 --format=%B | grep -q ^Task:; then
  reach recheck && ${HANG}
  while [ -e "$HOME/await-queue" ]; do sleep 0.05; done
  # The third of three passes on top of the second, before the second is known to fail.
  case $(ls *-of-three.txt 2>/dev/null | grep -c .) in
  2) for n in 1 2 3 4 5 6 7 8 9; do [ -e "$HOME/three" ] || sleep 1; done; sleep 0.5 ;;
  3) : > "$HOME/three" ;;
  esac
fi
sh rules.sh
`,
};

/** The steps that git takes, each with a pattern for its arguments. */
export const GIT_STEPS = {
  checkout: '*" read-tree --reset -u "*',
  snapshot: '*" write-tree"',
  candidate: '*" update-ref "*" refs/lmctl/tasks/"*',
  review: '*" diff-tree "*" --patch "*',
  merge: '*" merge-tree "*',
  "rebase-files": '*" checkout-index "*',
  "rebase-index": '*" read-tree --reset -i "*',
  landing: `*" update-ref "*" refs/heads/${BRANCH} "*`,
};

/** This claude is always at a usage limit, so a stand-in does the tasks that Limited is given. */
const LIMITED_CLAUDE = `#!/bin/sh
cat >/dev/null
echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($(date +%s) + 1))'}}'
echo '{"type":"result","is_error":true,"api_error_status":429,"result":"usage limit reached"}'
exit 1
`;

/** A task, the one file that it writes, and the states in which it may end. */
export interface Planned {
  id: string;
  file?: string;
  script: string;
  after?: string[];
  ends: string[];
  /** Whether the round has given it fresh rounds with `task retry`. */
  retried?: boolean;
}

const writes = (id: string, text = id, file = `${id}.txt`): Planned => (
  { id, file, script: `!write ${file} ${text}\n!say VERDICT: approve`, ends: ["landed"] }
);
const EITHER = { ends: ["landed", "failed"] };

/** Each gives some tasks whose ids begin with a tag. */
export const GROUPS: Record<string, (tag: string) => Planned[]> = {
  chain: (tag) => [writes(`${tag}-a`), { ...writes(`${tag}-b`), after: [`${tag}-a`] }],
  clash: (tag) => ["left", "right"].map((side) => ({ ...writes(`${tag}-${side}`), ...EITHER })),
  conflict: (tag) =>
    ["a", "b"].map((side) => ({ ...writes(`${tag}-${side}`, side, `${tag}.txt`), ...EITHER })),
  // A resumed task is sent its text again, and so may write the mistake again in its last round.
  mended: (tag) => [{ ...writes(`${tag}-a`, "bad fixable"), ...EITHER }, writes(`${tag}-b`)],
  broken: (tag) => [
    { ...writes(`${tag}-a`, "bad"), ends: ["failed"] },
    { ...writes(`${tag}-b`), after: [`${tag}-a`], ends: ["blocked"] },
  ],
  rejected: (tag) => [
    { id: `${tag}-a`, script: `!write ${tag}.txt x\n!say VERDICT: reject`, ends: ["failed"] },
    { id: `${tag}-b`, script: "!say VERDICT: approve", ends: ["unchanged"] },
  ],
};

/** Enough tasks to fill the queue. */
export const crowd = (tag: string) => [..."abcdef"].map((letter) => writes(`${tag}-${letter}`));

/** Any one of them passes, and so do all three, but no two. */
export const three = () =>
  [..."abc"].map((letter) => ({ ...writes(`${letter}-of-three`), ...EITHER }));

/** `program` takes the place of the lmctl under test. */
export async function openProject(program?: string) {
  const box = await Repository.with(TEAM, FILES);
  if (program) box.program("lmctl", [program]);
  for (const name of ["mv", "date"]) box.link(name);
  box.writeScript(`${box.bin}/claude`, LIMITED_CLAUDE);
  Deno.removeSync(`${box.bin}/git`);
  // It stops after a command has had its effect, and before lmctl has heard so.
  const git = `#!/bin/sh
${REACH}
${findProgram("git")} "$@" || exit
case " $*" in
${Object.entries(GIT_STEPS).map(([step, pattern]) => `${pattern}) reach ${step} ;;`).join("\n")}
*) false ;;
esac || exit 0
while [ -e "$HOME/reached" ]; do sleep 0.02; done
`;
  box.writeScript(`${box.bin}/git`, git);
  return box;
}

export function addPlanned(box: Repository, tasks: Planned[]) {
  const list = tasks.map(({ id, script, after }) => ({ id, title: id, body: script, after }));
  return box.ok(["task", "add", "--from", "-"], { stdin: JSON.stringify(list) });
}
