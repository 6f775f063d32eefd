/** Finds the user's toolchains, by their managers' folders and by following PATH. */
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { attempt, entriesOf, isIn, isInAny, look, placeOf, userHome } from "./paths.ts";
import { holdsCredential, SYSTEM } from "./system.ts";

export interface Toolchains {
  paths: string[];
  /** What to hide in them. */
  secrets: string[];
  /** The managers look under HOME, which is another folder inside, unless these tell them. */
  variables: Record<string, string>;
}

/** Each variable that names a toolchain's folder or file, and where in the home that is without it. */
export const MANAGERS: Record<string, string[]> = {
  ASDF_DATA_DIR: [".asdf"],
  ASDF_DIR: [],
  FNM_DIR: [".local/share/fnm", ".fnm", "Library/Application Support/fnm"],
  GOENV_ROOT: [".goenv"],
  JENV_ROOT: [".jenv"],
  MISE_DATA_DIR: [".local/share/mise"],
  NODENV_ROOT: [".nodenv"],
  NVM_DIR: [".nvm", ".config/nvm"],
  OPAMROOT: [".opam"],
  ELAN_HOME: [".elan"],
  PYENV_ROOT: [".pyenv"],
  RBENV_ROOT: [".rbenv"],
  RUSTUP_HOME: [".rustup"],
  SDKMAN_DIR: [".sdkman"],
  UV_PYTHON_INSTALL_DIR: [".local/share/uv/python"],
  VOLTA_HOME: [".volta"],
  ANDROID_HOME: [],
  ANDROID_SDK_ROOT: [],
  CONDA_PREFIX: [],
  DOTNET_ROOT: [],
  FLUTTER_ROOT: [],
  GOROOT: [],
  JAVA_HOME: [],
  VIRTUAL_ENV: [],
};

/** A prefix with one of these is an installation as a whole. Any other may hold a login too. */
export const INSTALLATION_SIGNS = [
  ...["pyvenv.cfg", "conda-meta", "Cellar", "jmods", "lib/modules", "pkg/tool", "lib/rustlib"],
  ...["bin/m2.conf", "bin/flutter", "bin/ghcup"],
];
export const PARTS = ["lib", "lib64", "libexec", "include", "share"];
export const SECRET_FILES = [
  ".env",
  ".envrc",
  ".netrc",
  "credentials",
  "credentials.toml",
  "auth.json",
];
export const SETTINGS_FILES = [".npmrc", "etc/npmrc", ".condarc", "pip.conf", "conf/settings.xml"];
const SHARED = ["/tmp", "/var/tmp", "/run", "/var/run", "/dev/shm", "/home", "/mnt", "/media"];

/** A folder that holds one of these is no toolchain's. */
export function tooWideFolders(home: string): string[] {
  const own = [".config", ".cache", ".local/share", ".ssh"].map((name) => join(home, name));
  return [...own, ...SHARED];
}

/** Nothing in a `closed` folder counts, nor any folder that holds one of them or the home. */
export function findToolchains(closed: readonly string[]): Toolchains {
  const search = new Search(closed);
  const variables: Record<string, string> = {};
  const home = userHome();
  for (const [name, usual] of Object.entries(MANAGERS)) {
    const given = Deno.env.get(name);
    const places = given ? [given] : home ? usual.map((folder) => join(home, folder)) : [];
    const found = places.find((path) => search.add(path));
    if (found) variables[name] = found;
  }
  // mise keeps the projects that it trusts in the home, and would refuse every one.
  if (variables.MISE_DATA_DIR) variables.MISE_TRUSTED_CONFIG_PATHS = "/";
  for (const folder of Deno.env.get("PATH")?.split(":") ?? []) search.addPrograms(folder);
  // What `pip install --user` put on PATH looks for its modules there.
  const userBase = home && join(home, ".local");
  if (userBase && entriesOf(join(userBase, "lib")).some(({ name }) => name.startsWith("python"))) {
    if (search.add(join(userBase, "lib"))) variables.PYTHONUSERBASE = userBase;
  }
  return { paths: [...search.paths], secrets: [...search.secrets], variables };
}

/** The links in a folder of programs, each with its real path, and what else is no plain file. */
interface Listing {
  changedAt?: number;
  links: [link: string, real: string][];
  sockets: string[];
}

/** /usr/bin has thousands of files, and is read again only when it has changed. */
const listings = new Map<string, Listing>();

function listingOf(folder: string): Listing {
  const changedAt = look(folder)?.mtime?.getTime();
  const known = listings.get(folder);
  if (known && known.changedAt === changedAt) return known;
  const listing: Listing = { changedAt, links: [], sockets: [] };
  for (const { name, isSymlink, isFile, isDirectory } of entriesOf(folder)) {
    const path = `${folder}/${name}`;
    if (!isSymlink && !isFile && !isDirectory) listing.sockets.push(path);
    // Most links name a neighbour, which is looked at in its own turn.
    if (!isSymlink || !attempt(() => Deno.readLinkSync(path))?.includes("/")) continue;
    const real = attempt(() => Deno.realPathSync(path));
    if (real) listing.links.push([path, real]);
  }
  listings.set(folder, listing);
  return listing;
}

class Search {
  readonly paths = new Set<string>();
  readonly secrets = new Set<string>();
  readonly #read = new Set<string>();
  readonly #home = placeOf(userHome() ?? "/home");
  readonly #system = SYSTEM.map(placeOf);
  readonly #closed: readonly string[];
  readonly #tooWide: readonly string[];

  constructor(closed: readonly string[]) {
    // A checkout that is the home itself has the toolchains in it.
    this.#closed = closed.filter((folder) => !isIn(this.#home, folder));
    this.#tooWide = [...closed, ...tooWideFolders(this.#home), ...SHARED.map(placeOf)];
  }

  /** Gives the real path, if it may be shown. */
  add(path: string): string | undefined {
    const real = isAbsolute(path) ? attempt(() => Deno.realPathSync(path)) : undefined;
    if (!real || isInAny(real, this.#closed) || isInAny(resolve(path), this.#closed)) return;
    if (this.#tooWide.some((folder) => isIn(folder, real))) return;
    const isNew = !this.paths.has(resolve(path)) && !this.#isSystem(real);
    if (isNew && look(real)?.isDirectory) this.#findSecrets(real);
    this.paths.add(resolve(path));
    return real;
  }

  /** Adds a folder of programs, what they are installed with, and what its links lead to. */
  addPrograms(folder: string): void {
    const real = this.add(folder);
    if (!real || this.#read.has(real)) return;
    this.#read.add(real);
    if (!this.#isSystem(real)) this.#addInstallation(real);
    const { links, sockets } = listingOf(real);
    for (const [link, target] of links) this.#addLinked(link, target);
    for (const socket of sockets) this.secrets.add(socket);
  }

  #addLinked(link: string, real: string): void {
    if (this.#isSystem(real) && this.#isSystem(link)) return;
    const info = look(real);
    if (!info?.isFile || ((info.mode ?? 0) & 0o111) === 0 || !this.add(link)) return;
    if (this.#isSystem(real)) return;
    // The folder of any other program may be a project of the user's, or their downloads.
    if (real.includes("/node_modules/")) this.#addInstallation(dirname(real));
    else if (basename(dirname(real)) === "bin") this.addPrograms(dirname(real));
  }

  #addInstallation(programs: string): void {
    const modules = programs.match(/^.*?\/node_modules(?=\/|$)/)?.[0];
    if (modules) return void this.add(modules);
    const prefix = dirname(programs);
    if (!/^(s?bin|condabin)$/.test(basename(programs)) || prefix === this.#home) return;
    const isWhole = INSTALLATION_SIGNS.some((sign) => look(join(prefix, sign)));
    if (isWhole && this.add(prefix)) return;
    for (const part of PARTS) this.add(join(prefix, part));
  }

  #findSecrets(folder: string): void {
    const names = new Set(entriesOf(folder).map(({ name }) => name));
    const here = (file: string): boolean => names.has(file.split("/")[0]);
    const inFolder = (file: string): string => join(folder, file);
    const versions = names.has("versions") ? entriesOf(inFolder("versions/node")) : [];
    const settings = [
      ...SETTINGS_FILES.filter(here),
      ...versions.map(({ name }) => `versions/node/${name}/etc/npmrc`),
    ];
    for (const file of SECRET_FILES.filter(here)) this.secrets.add(inFolder(file));
    for (const file of settings.map(inFolder).filter(holdsCredential)) this.secrets.add(file);
  }

  #isSystem(path: string): boolean {
    return isInAny(path, this.#system) && !isIn(path, this.#home);
  }
}
