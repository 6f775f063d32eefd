/**
 * Puts into the private home what programs look for under `~`. This is done inside the sandbox,
 * since a link that an agent left in that home could lead lmctl anywhere.
 */
import { dirname, join, relative } from "node:path";
import { childEnv } from "../../base/platform/mod.ts";
import { shellWord } from "../../words.ts";
import {
  addressSettings,
  CACHES_IN_HOME,
  SETTINGS,
  settingsPath,
  wholeSettings,
} from "./installs.ts";
import { attempt, entriesOf, isIn, placeOf, textOf, userHome } from "./paths.ts";
import type { Policy } from "./policy.ts";

const identities = new Map<string, string>();

/** Lines of sh, and the variables that carry the files' texts, which stay out of arguments. */
export function furnishHome(policy: Policy): { lines: string[]; texts: Record<string, string> } {
  const { installs } = policy;
  const files: [string, string][] = [
    [".gitconfig", gitIdentity(policy.checkout ?? "/")],
    ...versionFiles(),
    ...addressSettings(policy),
  ];
  const texts = Object.fromEntries(files.map(([, text], at) => [`LMCTL_FILE_${at}`, text]));
  const lines = [
    `PATH=$PATH:/usr/bin:/bin; cd "$HOME" || exit`,
    // A set-up with credentials left these.
    `for f in ${SETTINGS.join(" ")}; do [ ! -L "$f" ] || [ -e "$f" ] || rm -f "$f"; done`,
    ...wholeSettings(policy).map((name) => link(name, settingsPath(name))),
    ...exposedInHome(policy).map(([name, path]) => `[ -e ${word(name)} ] || ${link(name, path)}`),
    ...files.map(([name], at) =>
      `[ -e ${name} ] || { ${makeParent(name)}printf %s "$LMCTL_FILE_${at}" >${name}; }`
    ),
    ...Object.entries(installs ? CACHES_IN_HOME : {}).map(([name, cache]) => {
      const path = join(installs?.caches ?? "", cache);
      const isOwn = `[ -d ${name} ] && [ ! -L ${name} ]`;
      return `${isOwn} || { mkdir -p ${shellWord(path)}; ${link(name, path)}; }`;
    }),
  ];
  const unset = `unset ${Object.keys(texts).join(" ")}`;
  return { lines: ["(", ...lines, ") >/dev/null 2>&1", unset], texts };
}

function exposedInHome({ expose }: Policy): [name: string, path: string][] {
  const given = userHome();
  if (!given) return [];
  const home = placeOf(given);
  return expose.flatMap((item) => item.kind === "path" ? [item.path] : [])
    .flatMap((path) => path === home ? entriesOf(home).map(({ name }) => join(home, name)) : [path])
    .flatMap((path): [string, string][] => {
      const top = [home, given].find((folder) => isIn(path, folder));
      return top ? [[relative(top, path), path]] : [];
    });
}

/** Which versions the user chose for all projects. The rest of mise's settings may hold secrets. */
function versionFiles(): [string, string][] {
  const mise = ".config/mise/config.toml";
  const files: [string, string | undefined][] = [
    [".tool-versions", textOf(settingsPath(".tool-versions"))],
    [mise, textOf(settingsPath(mise))?.match(/^\[tools\]\n(?:(?!\[).*\n?)*/m)?.[0]],
  ];
  return files.flatMap(([name, text]): [string, string][] => text ? [[name, text]] : []);
}

/** A git config with the user's name alone. Variables would outrank what a test sets for itself. */
export function gitIdentity(checkout: string): string {
  const known = identities.get(checkout);
  if (known !== undefined) return known;
  const listed = attempt(() =>
    new Deno.Command("git", {
      args: ["config", "-z", "--get-regexp", "^user\\.(name|email)$"],
      cwd: checkout,
      clearEnv: true,
      env: childEnv(),
      stdin: "null",
    }).outputSync().stdout
  );
  const set = new Map(
    new TextDecoder().decode(listed).split("\0").map((entry) => entry.split("\n"))
      .map(([key, value]) => [key, value]),
  );
  const lines = ["name", "email"].flatMap((key) => {
    const value = Deno.env.get(`GIT_AUTHOR_${key.toUpperCase()}`) ?? set.get(`user.${key}`);
    return value ? [`\t${key} = "${value.replace(/["\\]/g, "\\$&")}"\n`] : [];
  });
  const text = `[user]\n${lines.join("")}`;
  identities.set(checkout, text);
  return text;
}

function link(name: string, target: string): string {
  return `{ ${makeParent(name)}ln -sfn ${shellWord(target)} ${word(name)}; }`;
}

function makeParent(name: string): string {
  return name.includes("/") ? `mkdir -p ${word(dirname(name))}; ` : "";
}

function word(name: string): string {
  return shellWord(`./${name}`);
}
