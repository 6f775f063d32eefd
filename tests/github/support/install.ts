/** Installs gh, Gitea and GitHub's published descriptions of its API, into a cache. */
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";

const VERSIONS = { gh: "2.102.0", gitea: "1.25.5" };
const PACKAGES = ["@octokit/graphql-schema@16.0.0", "graphql@16.16.0", "@octokit/openapi@24.0.0"];

export async function installProgram(name: keyof typeof VERSIONS) {
  const wanted = `${name}=${VERSIONS[name]}`;
  const create = (dir: string) =>
    run("micromamba", [
      "create",
      "-qy",
      "-p",
      dir,
      "--override-channels",
      "-c",
      "conda-forge",
      wanted,
    ]);
  return join(await cached(wanted.replace("=", "-"), create), "bin", name);
}

/** Gives the `graphql` library, GitHub's schema, and the REST API's GET operations on repositories. */
export async function loadDescriptions() {
  const dir = await cached(PACKAGES.join("+").replaceAll("/", "-"), async (dir) => {
    await run("npm", ["install", "--prefix", dir, "--ignore-scripts", "--no-audit", ...PACKAGES]);
    // The package has 400 MB, so only what can be asked for is kept.
    const openapi = join(dir, "node_modules/@octokit/openapi");
    const { paths, components } = JSON.parse(
      Deno.readTextFileSync(join(openapi, "generated/api.github.com.json")),
    );
    const operations = Object.entries(paths)
      .filter(([path, { get }]) => get && path.startsWith("/repos/"))
      .map(([path, { get }]) => ({ path, id: get.operationId, responses: get.responses }));
    const kept = { operations, components: { ...components, examples: undefined } };
    Deno.writeTextFileSync(join(dir, "rest.json"), JSON.stringify(kept));
    Deno.removeSync(openapi, { recursive: true });
  });
  const read = (path: string) => JSON.parse(Deno.readTextFileSync(join(dir, path)));
  const graphql = createRequire(join(dir, "package.json"))("graphql");
  const schema = graphql.buildClientSchema(
    read("node_modules/@octokit/graphql-schema/schema.json"),
    { assumeValid: true },
  );
  return { graphql, schema, rest: read("rest.json") };
}

async function cached(name: string, make: (dir: string) => Promise<void>) {
  const cache = Deno.env.get("XDG_CACHE_HOME") || join(Deno.env.get("HOME")!, ".cache");
  const dir = join(cache, "lmctl-github-tests", name);
  await Deno.mkdir(join(dir, ".."), { recursive: true });
  using lock = await Deno.open(`${dir}.lock`, { create: true, write: true });
  await lock.lock(true);
  // The receipt is written last, so a folder without it is what an interrupted install left.
  if (await Deno.stat(join(dir, "installed")).catch(() => false)) return dir;
  await Deno.remove(dir, { recursive: true }).catch(() => {});
  await make(dir);
  await Deno.writeTextFile(join(dir, "installed"), "");
  return dir;
}

async function run(program: string, args: string[]) {
  const { success, stderr } = await new Deno.Command(program, { args }).output();
  assert.ok(success, `${program} ${args.join(" ")} failed:\n${new TextDecoder().decode(stderr)}`);
}
