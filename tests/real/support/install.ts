/** Installs CLIs from npm, pinned or the newest, into a cache outside the repository. */
import { dirname, join } from "node:path";
import type { Package, Recipe } from "./recipe.ts";

/** Several CLIs need a newer Node than a machine may have. */
const NODE: Package = { name: "node", package: "node", version: "24.24.0" };

/** Installs the CLIs that are missing, and gives the folders to put on `PATH`, Node's among them. */
export async function installClis(recipes: readonly Package[]): Promise<string[]> {
  const node = await install(NODE, []);
  const wanted = Deno.env.get("LMCTL_TEST_LATEST")
    ? await Promise.all(recipes.map(newest))
    : recipes;
  return [...await Promise.all(wanted.map((recipe) => install(recipe, [node]))), node];
}

/** Writes the recipes' files into `home`, and gives the variables that point them at `origin`. */
export function pointAtModel(recipes: readonly Recipe[], home: string, origin: string) {
  const env: Record<string, string> = {};
  for (const recipe of recipes) {
    Object.assign(env, recipe.env(origin));
    for (const [path, text] of Object.entries(recipe.files?.(origin) ?? {})) {
      Deno.mkdirSync(dirname(join(home, path)), { recursive: true });
      Deno.writeTextFileSync(join(home, path), text);
    }
  }
  return env;
}

const newestVersions = new Map<string, Promise<string>>();

async function newest(pinned: Package): Promise<Package> {
  const asked = newestVersions.get(pinned.name) ?? newestVersion(pinned);
  newestVersions.set(pinned.name, asked);
  const version = await asked;
  if (version === pinned.version) return pinned;
  // The pins and npm's flags suit only the pinned version, so this one is installed as a user would.
  return { ...pinned, version, pins: {}, npmFlags: [] };
}

async function newestVersion(pinned: Package): Promise<string> {
  const npm = await new Deno.Command("npm", { args: ["view", pinned.package, "version"] }).output();
  const [version, reason] = [npm.stdout, npm.stderr].map((out) =>
    new TextDecoder().decode(out).trim()
  );
  if (!npm.success) throw new Error(`Cannot look up ${pinned.package}:\n${reason}`);
  console.log(`${pinned.name} ${version} is the newest, and ${pinned.version} is pinned`);
  return version;
}

async function install(wanted: Package, path: string[]): Promise<string> {
  const cache = Deno.env.get("XDG_CACHE_HOME") || join(Deno.env.get("HOME")!, ".cache");
  const dir = join(cache, "lmctl-real-clis", `${wanted.name}-${wanted.version}`);
  const bin = join(dir, "node_modules", ".bin");
  const manifest = JSON.stringify({
    private: true,
    dependencies: { [wanted.package]: wanted.version, ...wanted.pins },
    allowScripts: Object.fromEntries(
      [wanted.package, ...wanted.scripts ?? []].map((name) => [name, true]),
    ),
  });

  await Deno.mkdir(dirname(dir), { recursive: true });
  using lock = await Deno.open(`${dir}.lock`, { create: true, write: true });
  await lock.lock(true);
  // The receipt is written last, so a folder without it is what an interrupted install left.
  const receipt = join(dir, "installed.json");
  if (await Deno.readTextFile(receipt).catch(() => "") === manifest) return bin;

  await Deno.mkdir(dir, { recursive: true });
  await Deno.remove(dir, { recursive: true });
  await Deno.mkdir(dir);
  await Deno.writeTextFile(join(dir, "package.json"), manifest);
  const npm = await new Deno.Command("npm", {
    args: ["install", "--no-audit", "--no-fund", ...wanted.npmFlags ?? []],
    cwd: dir,
    env: { PATH: [...path, Deno.env.get("PATH")].join(":") },
  }).output();
  if (!npm.success) {
    const reason = new TextDecoder().decode(npm.stderr);
    throw new Error(`Cannot install ${wanted.package}@${wanted.version}:\n${reason}`);
  }
  // npm passes over a platform package that fails to download, so see that the command starts.
  using home = { path: await Deno.makeTempDir(), [Symbol.dispose]: () => remove(home.path) };
  const trial = await new Deno.Command(join(bin, wanted.name), {
    args: ["--version"],
    cwd: home.path,
    clearEnv: true,
    env: { HOME: home.path, PATH: [bin, ...path, "/usr/bin", "/bin"].join(":") },
  }).output();
  if (!trial.success) {
    const reason = new TextDecoder().decode(trial.stderr);
    throw new Error(`${wanted.name} was installed but doesn't start:\n${reason}`);
  }
  await Deno.writeTextFile(receipt, manifest);
  return bin;
}

function remove(dir: string): void {
  Deno.removeSync(dir, { recursive: true });
}
