/**
 * Notices what has changed in a folder on another machine, and removes it, as `../stamps.ts` does
 * here. The lists stay there, so that a slot costs lmctl little memory. Only their hash is kept
 * here, since a command in a container can reach them.
 */
import type { Connection } from "./connection.ts";
import { quote, quoteAll } from "./session.ts";

/** How a folder differs from its stamps. Paths are from that folder. */
export interface Differences {
  /** The topmost of what is changed, missing or outdated, and wasn't made by set-up. */
  damaged: string[];
  /** Whether the same goes for something that set-up made. */
  isMadeDamaged: boolean;
  /** The new folders, and those new files that a rule may ask about. */
  added: Map<string, { isFolder: boolean; isInMade: boolean }>;
}

export interface Sweep {
  outdated: readonly string[];
  /** These stay, with all that is in them, and get no stamps. */
  spared: readonly string[];
  withMade: boolean;
}

/** No program can set a ctime, and every write moves it. A name with a line break is only noted. */
const LIST = `TZ=UTC0 LC_ALL=C find . -mindepth 1 -name "*$nl*" -prune -exec echo odd \\; \\
  -o -type d ! -perm -700 -exec chmod u+rwx {} \\; ! -type d \\
  -o -exec stat -c '%f %i %s %z %n' {} + >"$lists.now"`;

/** Lines come in find's order, each folder before what is in it. */
const AWK = `function read(list) {
  if ((getline row < (ENVIRON["lists"] "." list)) <= 0) { close(ENVIRON["lists"] "." list); return 0 }
  at = index(row, " ./"); path = substr(row, at + 3); up = above(path)
  isFolder = row ~ /^4[0-9a-f][0-9a-f][0-9a-f] /; stamp = substr(row, 1, isFolder ? 4 : at)
  return 1
}
function above(name) { sub("/?[^/]*$", "", name); return name }
function names(list, set) { while ((getline name < (ENVIRON["lists"] "." list)) > 0) set[name] = 1 }
function compare() {
  names("made", made); names("outdated", outdated)
  while (read("now")) now[path] = stamp
  names("sums", sums)
  while (read("known")) {
    known[path] = 1
    # git sets a pack's time whenever it would have written one of its objects.
    if (path ~ /^[a-z]+\\/pack\\/[a-z0-9-]+[.]pack$/ && now[path] != stamp && index(now[path], substr(stamp, 1, 5)) == 1) {
      command = "sha256sum " path; sum = ""; command | getline sum; close(command)
      if (sum in sums) continue
    }
    if (now[path] != stamp || (path in outdated) || (up in bad)) bad[path] = 1
  }
}`;

const LOOK = `compare()
for (name in outdated) for (; name != ""; name = above(name)) if (name in made) harmed = 1
for (name in bad) if (name in made) harmed = 1; else if (!(above(name) in bad)) print "damaged " name
if (harmed) print "made"
while (read("now")) {
  if (row == "odd") print row
  if (path in known) continue
  isInMade = (up in made) || (up in inMade)
  if (isInMade && isFolder) inMade[path] = 1
  if (isFolder || path ~ ENVIRON["notable"]) print (isFolder ? "folder" : "file") (isInMade ? "+ " : " ") path
}`;

const SWEEP = `compare(); names("spared", spared)
for (name in spared) while ((name = above(name)) != "") holds[name] = 1
while (read("now")) {
  if ((path in spared) || (up in passed)) { if (isFolder) passed[path] = 1; continue }
  if (path in holds) continue
  if ((path in known) && !(path in bad) && !(ENVIRON["withMade"] == "true" && (path in made))) continue
  print "./" path; passed[path] = 1
}`;

const STAMP = `names("spared", spared)
while (read("now")) {
  if (row == "odd") continue
  if (!(path in spared) && !(up in spared)) print row; else if (isFolder) spared[path] = 1
}`;

const MADE = `while (read("known")) known[path] = 1
while (read("new")) if (!(path in known) && index(path, ENVIRON["never"]) != 1) print path`;

const HASH = 'cat "$lists.known" "$lists.made" "$lists.sums" | sha256sum';
/** A later write must give another ctime, however coarse the clock for files is. */
const SETTLE = `tick() { touch "$lists.now"; stat -c %z "$lists.now"; }
then=$(tick); while now=$(tick); [ "$now" = "$then" ]; do sleep 0.004; done`;

export class RemoteStamps {
  readonly #connection: Connection;
  readonly #folder: string;
  readonly #start: string;
  #hash?: string;

  /** `name` is the folder's, in the slot's own. */
  constructor(connection: Connection, name: string) {
    this.#connection = connection;
    this.#folder = `"$root"/${name}`;
    this.#start = `export lists="$own"/${name}`;
  }

  /** Gives undefined if the folder can't be told about, and must be made anew. */
  async look(outdated: readonly string[], notable: RegExp): Promise<Differences | undefined> {
    if (this.#hash === undefined || outdated.some(isOdd)) return undefined;
    const [hash, ...lines] = (await this.#connection.ask(`${this.#start}
      [ ! -L ${this.#folder} ] && cd ${this.#folder} && ${LIST} || exit 0
      ${HASH}; ${write("outdated", outdated)}
      notable=${quote(notable.source.replaceAll("\\/", "/"))} ${awk(LOOK)}`)).split("\n");
    const having = (kind: RegExp): string[][] =>
      lines.map((line) => line.split(/ (.*)/s)).filter(([found]) => kind.test(found));
    const damaged = having(/^damaged$/).map(([, path]) => path);
    if (hash !== this.#hash || lines.includes("odd") || damaged.some(isOdd)) return undefined;
    const added = having(/^(file|folder)/).map(([kind, path]) =>
      [path, { isFolder: kind.startsWith("folder"), isInMade: kind.endsWith("+") }] as const
    );
    return { damaged, isMadeDamaged: lines.includes("made"), added: new Map(added) };
  }

  /** Removes what the last look found, or with no `sweep` everything. Then `fill` adds files, and git's `packs`. */
  async renew(sweep: Sweep | undefined, fill: string, packs: readonly string[]): Promise<void> {
    const clearing = sweep
      ? `cd ${this.#folder}; ${write("outdated", sweep.outdated)}; ${write("spared", sweep.spared)}
        withMade=${sweep.withMade} ${awk(SWEEP)} >"$lists.new"
        [ ! -s "$lists.new" ] || tr '\\n' '\\0' <"$lists.new" | xargs -0 rm -rf
        ${sweep.withMade ? write("made", []) : ""}`
      : `remove ${this.#folder} "$lists".*; mkdir ${this.#folder}; cd ${this.#folder}
        ${write("made", [])}; ${write("spared", [])}; ${write("sums", [])}`;
    const sums = packs.length > 0 ? `sha256sum ${quoteAll(packs)} >>"$lists.sums"` : "";
    await this.#stamp(`${clearing}\n${fill}\n${sums}`, "");
  }

  /** Takes what is new as set-up's, but for what is spared or begins with `never`. */
  async takeAsMade(spared: readonly string[], never: string, fill: string): Promise<void> {
    const made = `never=${quote(never)} ${awk(MADE)} >"$lists.made"`;
    await this.#stamp(`cd ${this.#folder}; ${write("spared", spared)}\n${fill}`, made);
  }

  async madeAmong(paths: readonly string[]): Promise<string[]> {
    const among = 'names("made", made); names("asked", asked)\n' +
      "for (name in asked) if (name in made) print name";
    const asked = write("asked", paths.filter((path) => !isOdd(path)));
    return (await this.#connection.ask(`${this.#start}; ${asked}; ${awk(among)}`)).split("\n");
  }

  async #stamp(before: string, noteMade: string): Promise<void> {
    this.#hash = undefined;
    const printed = await this.#connection.ask(`${this.#start}\n${before}
      ${LIST}
      ${awk(STAMP)} >"$lists.new"
      ${noteMade}
      cat "$lists.new" >"$lists.known"
      ${SETTLE}
      ${HASH}`);
    this.#hash = printed.trimEnd().split("\n").at(-1);
  }
}

/** Whether a path can't be a line of a list: it has a line break, or its bytes aren't UTF-8. */
export function isOdd(path: string): boolean {
  return /[\n\ufffd]/.test(path);
}

function awk(program: string): string {
  return `LC_ALL=C awk ${quote(`${AWK}\nBEGIN {\n${program}\n}`)}`;
}

function write(list: string, paths: readonly string[]): string {
  return `printf ${paths.length > 0 ? `'%s\\n' ${quoteAll(paths)}` : "''"} >"$lists.${list}"`;
}
