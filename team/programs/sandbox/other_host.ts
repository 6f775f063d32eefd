/**
 * The sandbox on another Linux machine. lmctl can't look at that one's files, so a script surveys
 * them by the rules of `system.ts` and `toolchains.ts`, and the view is made from what it prints.
 */
import { dirname, join } from "node:path";
import { shellWord } from "../../words.ts";
import { ISOLATION, OWN_FOLDERS } from "./bubblewrap.ts";
import { isHarmlessVariable } from "./environment.ts";
import { isNetworkVariable } from "./installs.ts";
import { isIn, isInAny } from "./paths.ts";
import { CREDENTIAL, DEPTHS, LINUX, SYSTEM_SETTINGS } from "./system.ts";
import {
  INSTALLATION_SIGNS,
  MANAGERS,
  PARTS,
  SECRET_FILES,
  SETTINGS_FILES,
  tooWideFolders,
} from "./toolchains.ts";

/** What every command gets on a host. */
export interface HostView {
  /** bubblewrap's options, which a command's own folders follow. */
  options: string[];
  toolchainVariables: Record<string, string>;
  /** The names of the host's variables that a command must not get. */
  withheld(hasNetwork: boolean): string[];
}

const words = (list: readonly string[]): string => list.map(shellWord).join(" ");

/** Each line that it prints is a kind, a real path, and a path or a name, with tabs between. */
export function hostSurvey(): string {
  const managers = Object.entries(MANAGERS).map(([name, usual]) =>
    `manager ${name} "$${name}" ${usual.map((folder) => `"$HOME"/${shellWord(folder)}`).join(" ")}`
  );
  const closed = Object.entries(DEPTHS).map(([folder, depth]) =>
    `find ${folder} -maxdepth ${depth} ! -type l ! \\( -perm -004 \\( -type d -o -type f \\) \\) ` +
    `-prune -print 2>/dev/null | while IFS= read -r path; do hide "$path"; done`
  );
  return `set +e
tell() { [ -e "$2" ] && printf '%s\\t%s\\t%s\\n' "$1" "$(readlink -f "$2")" "\${3:-$2}"; }
hide() { for f; do if [ -d "$f" ]; then tell empty "$f"; else tell blank "$f"; fi; done; }
hide_logins() {
  for f; do
    [ -f "$f" ] && grep -v '^[[:space:]]*[#;]' "$f" 2>/dev/null |
      grep -Eiq ${
    shellWord(CREDENTIAL.source.replace("\\s", " ").replaceAll("\\/", "/"))
  } && hide "$f"
  done
}
toolchain() {
  case $1 in /*) tell toolchain "$1" || return ;; *) return 1 ;; esac
  for name in ${words(SECRET_FILES)}; do hide "$1/$name"; done
  for name in ${words(SETTINGS_FILES)}; do hide_logins "$1/$name"; done
  hide_logins "$1"/versions/node/*/etc/npmrc
  return 0
}
manager() {
  variable=$1; shift
  for path; do toolchain "$path" && tell variable "$path" "$variable" && return; done
}
tell home "$HOME"
for path in ${words(LINUX)}; do tell system "$path"; done
${closed.join("\n")}
hide_logins ${words(SYSTEM_SETTINGS)}
${managers.join("\n")}
printf '%s\\n' "$PATH" | tr : '\\n' | while IFS= read -r path; do
  case $path in /usr/*bin | /bin | /sbin) continue ;; esac
  toolchain "$path" || continue
  case $path in */bin | */sbin | */condabin) prefix=\${path%/*} ;; *) continue ;; esac
  [ "$prefix" != "$HOME" ] || continue
  for part in ${words(PARTS)}; do toolchain "$prefix/$part"; done
  for sign in ${words(INSTALLATION_SIGNS)}; do [ ! -e "$prefix/$sign" ] || toolchain "$prefix"; done
done
awk 'BEGIN { for (name in ENVIRON) if (name ~ /^[A-Za-z_][A-Za-z0-9_]*$/) print "env\\t\\t" name }'`;
}

/** `own` is lmctl's folder there. Those of other slots lie beside it, and are hidden too. */
export function hostView(survey: string, own: string): HostView {
  const lines = survey.split("\n").map((line) => line.split("\t"))
    .map(([kind, real, given]) => ({ kind, real, given }));
  const found = (wanted: string): typeof lines => lines.filter(({ kind }) => kind === wanted);
  const home = found("home").at(0)?.real;
  const closed = [...home && home !== "/" ? [home] : [], dirname(own)];
  const tooWide = [...closed, ...tooWideFolders(home ?? "/home")];
  const system = found("system");
  const toolchains = found("toolchain").filter(({ real }) => !tooWide.some((up) => isIn(up, real)));
  const emptied = closed.filter((folder) => isInAny(folder, system.map(({ real }) => real)));
  const isShown = (path: string): boolean =>
    isInAny(path, toolchains.map(({ real }) => real)) ||
    (isInAny(path, system.map(({ real }) => real)) && !isInAny(path, emptied));
  const outermost = (all: string[]): string[] =>
    [...new Set(all)].filter((path) => !all.some((up) => up !== path && isIn(path, up)));
  const bound = (some: typeof lines): string[] =>
    outermost(some.map(({ real }) => real)).flatMap((path) => ["--ro-bind", path, path]);
  const links = new Map(
    [...system, ...toolchains].map(({ real, given }) => [join(given, "."), real]),
  );
  const toHide = (kind: string): string[] =>
    outermost(found(kind).map(({ real }) => real)).filter(isShown);
  const names = found("env").map(({ given }) => given);
  return {
    options: [
      ...[...ISOLATION, ...OWN_FOLDERS, ...bound(system)],
      ...emptied.flatMap((path) => ["--tmpfs", path]),
      ...bound(toolchains),
      ...outermost([...links.keys()].filter((path) => !isShown(path)))
        .flatMap((path) => ["--symlink", links.get(path) ?? "", path]),
      ...toHide("blank").flatMap((path) => ["--dev-bind", "/dev/null", path]),
      ...toHide("empty").flatMap((path) => ["--tmpfs", path, "--remount-ro", path]),
    ],
    toolchainVariables: Object.fromEntries(
      found("variable").filter(({ real }) => isShown(real)).map(({ real, given }) => [given, real]),
    ),
    withheld: (hasNetwork) =>
      names.filter((name) => !isHarmlessVariable(name) && !(hasNetwork && isNetworkVariable(name))),
  };
}
