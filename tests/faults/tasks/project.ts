/** A repository whose set-up, check and git can be held at a chosen step, with its runner and remote. */
import { BareRepository } from "../../github/support/bare_repository.ts";
import type { GitHubStandIn } from "../../github/support/stand_in.ts";
import { SshHosts } from "../../runners/support/ssh_hosts.ts";
import { Repository } from "../../support/repository.ts";
import { Disk } from "../disk.ts";
import { ROUNDS } from "./backlog.ts";
import { GIT, Steps } from "./steps.ts";

export interface ProjectOptions {
  /** It takes the place of the lmctl under test. */
  program?: string;
  /** Runs the checks on an ssh host, in its sandbox or not. That takes root. */
  ssh?: "confined" | "unconfined";
  /** Where tasks are published. */
  remote?: "bare" | "github";
}

const MEMBERS = `_MEMBER_ alias=Lead provider=mock
_MEMBER_ alias=Coder provider=mock reviewer=Reviewer
_MEMBER_ alias=Limited provider=claude fallback=mock reviewer=Reviewer
_MEMBER_ alias=Reviewer provider=mock access=read
`;

/** It fails on a file that says "bad", on two files that don't go together, and on two of three. */
const RULES = `
for left in *-left.txt; do [ -e "\${left%left.txt}right.txt" ] && status=1; done
set -- *-of-three.txt; [ $# = 2 ] && status=1
for file in *.txt; do
  [ -e "$file" ] && while read -r line; do
    [ "$line" != "bad fixable" ] || echo "!write $file good"
    case $line in bad* | "<<<<<<<"*) echo "$file: $line"; status=1 ;; esac
  done < "$file"
done
exit \${status:-0}
`;

/** A set-up or check that is held never ends, so only lmctl can end it. */
const HANG = `while [ -d "$steps" ]; do sleep 1; done`;

const SETUP = `
: > half-set-up
case $PWD in */worktrees/*) reach setup ;; *) reach check-setup ;; esac && ${HANG}
: > set-up
`;

const CHECK = `
[ -e set-up ] || exit 2
for file in written-by-check-*; do [ ! -e "$file" ] || echo "$file" >> "$steps/inherited"; done
: > "written-by-check-$$"
reach check && ${HANG}
set -- $(${GIT} log -1 --format='%T %(trailers:key=Task)')
tree=$1
# Unlike a candidate, a merged result already has the message that it is to land with.
if [ "$2" ]; then
  reach recheck && ${HANG}
  while [ -e "$steps/await-queue" ]; do sleep 0.2; done
  # The third of three passes on top of the second, before the second is known to fail.
  set -- *-of-three.txt
  case $# in
  2) for n in 1 2 3 4 5 6 7 8 9; do [ -e "$steps/three" ] || sleep 1; done; sleep 0.5 ;;
  3) : > "$steps/three" ;;
  esac
fi
(. ./rules.sh) && echo "$tree" >> "$steps/passed"
`;

/** This claude is always at a usage limit, so a stand-in does the tasks that Limited is given. */
const LIMITED_CLAUDE = `#!/bin/sh
cat >/dev/null
echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($(date +%s) + 1))'}}'
echo '{"type":"result","is_error":true,"api_error_status":429,"result":"usage limit reached"}'
exit 1
`;

export class Project {
  box: Repository;
  steps: Steps;
  disk?: Disk;
  hosts?: SshHosts;
  remote?: BareRepository;
  hub?: GitHubStandIn;
  #parts: AsyncDisposableStack;

  static async open({ program, ssh, remote }: ProjectOptions) {
    await using parts = new AsyncDisposableStack();
    const project = new Project();
    if (ssh) project.hosts = parts.use(await SshHosts.start());
    if (remote === "github") {
      // Loading this installs gh.
      const { GitHubStandIn } = await import("../../github/support/stand_in.ts");
      project.hub = parts.use(new GitHubStandIn());
    }
    const box = project.box = parts.use(await Repository.with(MEMBERS));
    if (program) box.program("lmctl", [program]);
    for (const name of ["mv", "date"]) box.link(name);
    box.writeScript(`${box.bin}/claude`, LIMITED_CLAUDE);
    // A host has a /tmp of its own.
    const steps = project.steps = parts.use(new Steps(box, ssh ? "/srv" : box.root));
    const keys = `setup="sh setup.sh" check="sh check.sh" rounds=${ROUNDS}`;
    box.write(
      "team.lmctl",
      `_DEFAULTS_ ${keys}${ssh ? ` expose=${steps.folder}:rw` : ""}\n${MEMBERS}`,
    );
    box.write("rules.sh", RULES);
    box.write("setup.sh", steps.script + SETUP);
    box.write("check.sh", steps.script + CHECK);
    await box.commit();
    if (ssh) project.#useHost(ssh);
    if (remote) await project.#addRemote();
    project.disk = parts.use(Disk.under(box));
    project.#parts = parts.move();
    return project;
  }

  [Symbol.asyncDispose]() {
    return this.#parts.disposeAsync();
  }

  #useHost(ssh: ProjectOptions["ssh"]) {
    // The default exchange of keys costs more than a whole check.
    this.box.program("ssh", [...this.hosts!.programs.ssh, "-oKexAlgorithms=curve25519-sha256"]);
    const table = `ssh = ["build1"]\nslots = 4\nsandbox = ${ssh === "confined"}`;
    this.box.write(
      `${this.box.lmctlHome}/config.toml`,
      `runner = "lab"\n[runners.lab]\n${table}\n`,
    );
  }

  async #addRemote() {
    const { box, hub, steps } = this;
    this.remote = hub?.repo ?? new BareRepository(box.root, "remote");
    // Its logs then tell of every push.
    this.remote.git("config", "core.logAllRefUpdates", "always");
    if (hub) {
      hub.trouble = ({ what }) =>
        what.includes("createPullRequest") && steps.reach("pull-request") ? "stall" : undefined;
      return await hub.connect(box);
    }
    await box.git(["remote", "add", "origin", this.remote.dir]);
    await box.git(["push", "-qu", "origin", "main"]);
  }
}
