/**
 * The shell script that serves a slot. It needs only a POSIX shell and common programs, BusyBox's
 * too, and it removes all that it made when its input ends or falls silent.
 *
 * lmctl sends lines: `ping`, `stop`, `cut`, `do SCRIPT`, and `data N` with N bytes after it. The script
 * answers with lines that begin with a token, in the midst of whatever else is printed. The token
 * is in no file, variable or argument that a command gets, so no output can pass for an answer.
 */
import { MARK_VARIABLE } from "../../../programs/process/mod.ts";
import { CONTAINER_FOLDERS, SLOT_VARIABLE } from "./transport.ts";

export interface Session {
  name: string;
  token: string;
  isContainer: boolean;
}

const PROGRAMS = "awk cat chmod cut dd find grep mkdir mktemp readlink rm rmdir setsid sha256sum " +
  "sleep stat tail tar touch tr xargs";
const FOLDER = "lmctl-slot";
export const BEAT_FILES = `${CONTAINER_FOLDERS[0]}/${FOLDER}.*/own/beat`;
/** Six looks, five seconds apart, which is longer than lmctl waits for a silent slot. */
const QUIET_LOOKS = 6;

/** One word for the shell, which never expands. */
export function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

export function quoteAll(words: readonly string[]): string {
  return words.map(quote).join(" ");
}

/** A script as one line, which is how the shell can read it without reading what follows. */
export function asLine(script: string): string {
  return `eval ${quote(script).replaceAll("\n", `'"$nl"'`)}\n`;
}

/**
 * A job has a session of its own. In a container that is the slot's alone, all other sessions are
 * the job's. Elsewhere its processes are known by their group and their mark. With -F, BusyBox's
 * grep would read no further than a NUL, and so see only the first variable.
 */
const ENDING = `remove() {
  rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwx -- "$@" 2>/dev/null || :; rm -rf -- "$@"; }
}
look_at() {
  row=; while IFS= read -r part; do row=$part; done <"/proc/$1/stat"
  set -- \${row##*") "}; state=$1 group=$3 session=$4
}
of_job() {
  [ "$alone" ] || { grep -ls "$mark" /proc/[0-9]*/environ | cut -d/ -f3; return; }
  for path in /proc/[0-9]*; do
    look_at "\${path#/proc/}"
    case " $alone " in *" $session "*) continue ;; esac
    [ "$session" ] && kill -9 "\${path#/proc/}" && [ "$state" != Z ] && echo "\${path#/proc/}"
  done
}
end_job() {
  pid=; read -r pid <"$own/pid"; rm -f "$own/pid"
  case $pid in '' | *[!0-9]* | 0* | 1) ;; *) kill -9 "-$pid" ;; esac
  tries=0
  while pids=$(of_job); [ "$pids" ]; do
    kill -9 $pids; [ $((tries += 1)) -lt 500 ] || return 1; sleep 0.01
  done
} 2>/dev/null`;

/** `step` runs the function `launch`, and says its exit code and the disk's free kilobytes. */
const STEP = `room() {
  if dd if=/dev/zero of="$own/room" bs=65536 count=16 2>/dev/null
  then set -- $(stat -f -c '%a %S' "$own"); echo $(($1 * $2 / 1024)); else echo 0; fi
  rm -f "$own/room"
}
tidy() {
  [ "$alone" ] || { remove "$root/tmp"; mkdir "$root/tmp"; return; }
  for folder in ${CONTAINER_FOLDERS.join(" ")} /dev/shm "$root"; do
    for path in "$folder"/* "$folder"/.[!.]* "$folder"/..?*; do
      case $path in "$root" | "$own" | "$root"/place-*) continue ;; esac
      [ -e "$path" ] || [ -L "$path" ] || continue
      grep -qF -e " $path " -e " $path/" /proc/mounts || remove "$path"
    done
  done
}
step() {
  {
    set +e
    (launch) 2>&1 4>&-
    code=$?
    end_job || exit
    [ "$1" != sandbox ] || grep -q exit-code "$own/status" || code=unknown
    # A machine that shuts down signals the command and this shell at about the same time.
    case $code in 129 | 143) sleep 1 ;; esac
    [ $code = 0 ] || free=$(room)
    say exit $code $free >&4
  } | /bin/sh -c 'echo $$ >"$0"; exec cat' "$own/copier" || :
  rm -f "$own/copier"
  tidy
}`;

/** Requests run in the foreground, since a command in the background would ignore SIGINT. */
const SERVING = `finish() {
  trap - EXIT
  exec "$setsid" /bin/sh -c 'trap "" HUP PIPE TERM; [ -z "$1" ] || kill -9 "-$1" 2>/dev/null
    own=$2/own mark=$3 alone=; eval "$4"; end_job; remove "$2"' sh "$leader" "$root" "$mark" "$ending"
}
watch() {
  quiet=0
  while [ -d "$root" ] && [ $((quiet += 1)) -le ${QUIET_LOOKS} ]; do
    sleep 5; beat=; read -r beat <"$own/beat"
    [ "$beat" = "$last" ] || quiet=0; last=$beat
  done
  finish
}
listen() {
  trap finish EXIT; trap exit HUP INT PIPE TERM
  while read -r verb rest; do
    echo $((beats += 1)) >"$own/beat"
    case $verb in
      do) printf '%s\\n' "$rest"; continue ;;
      stop) end_job >/dev/null ;;
      cut) { read -r pid <"$own/copier" && [ "$pid" -gt 1 ] && kill -9 "$pid"; } 2>/dev/null ;;
      data) said=$(dd bs="$rest" count=1 iflag=fullblock 2>&1 >>"$own/in") ||
        { echo "\${said%%"$nl"*}" >&2; exit; } ;;
    esac
    say pong >&4
  done
}
work() {
  while IFS= read -r request; do
    said=$( (set -e; eval "$request") 2>&1 >&4 </dev/null )
    if [ $? = 0 ]; then say done
    else say failed "$(printf %s "$said" | tail -n 3 | tr '\\n' ' ' | cut -c 1-400)"; fi
  done
}
exec 4>&1
watch </dev/null >/dev/null 2>&1 4>&- &
say pong
listen | { (work); finish; }`;

/** The first line to send. */
export function sessionLine({ name, token, isContainer }: Session): string {
  const script = `unset token alone; token=${quote(token)} mark=${MARK_VARIABLE}=${name} beats=0
say() { printf '%s%s\\n' "$token" "$*"; }
refuse() { echo "$*" >&2; exit 1; }
[ -e /proc/self/stat ] || refuse "it isn't Linux"
for program in ${PROGRAMS}; do command -v $program >/dev/null || lacks="$lacks $program"; done
[ -z "$lacks" ] || refuse "it lacks these programs:$lacks"
setsid=$(command -v setsid) ending=${quote(ENDING)}
eval "$ending"
${STEP}
if ${isContainer} && grep -qs ${SLOT_VARIABLE}=${name} /proc/1/environ; then
  look_at 1; alone="0 $session"; look_at $$; alone="$alone $session"
fi
# Behind a wrapper it leads no group, and by the end its number may be that of somebody else's.
look_at $$; leader=; [ "$group" != $$ ] || leader=$$
cd ${isContainer ? CONTAINER_FOLDERS[0] : '"${TMPDIR:-/tmp}"'} || exit
# A machine that lost its power couldn't remove its slots.
for beat in ${FOLDER}.*/own/beat; do
  [ -O "\${beat%%/*}" ] && [ "$(find "$beat" -mmin +60 2>/dev/null)" ] && remove "\${beat%%/*}"
done
root=$(mktemp -d "$(pwd -P)/${FOLDER}.XXXXXX") || exit
own=$root/own
mkdir "$own" "$root/tmp" || { remove "$root"; exit 1; }
cd /
${SERVING}`;
  return `nl=$(printf '\\n.'); nl=\${nl%.}; ${asLine(script)}`;
}
