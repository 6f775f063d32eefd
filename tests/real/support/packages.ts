/** Packages for projects to depend on, so that real npm and real pip can install them offline. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Sandbox } from "../../support/sandbox.ts";

/** The system's own Python, whose libraries are repacked. */
export const PYTHON = "/usr/bin/python3";

/** Makes a wheel of each installed library, and of all that those need. */
const REPACK = String.raw`
import importlib.metadata, importlib.util, pathlib, re, sys, zipfile
house, names = sys.argv[1], sys.argv[2:]
for name in names:
    try:
        found = importlib.metadata.distribution(name)
    except importlib.metadata.PackageNotFoundError:
        if name in sys.argv: raise
        continue  # Only another version of Python needs it.
    needs = [re.match(r"[\w.-]+", need)[0] for need in found.requires or [] if "extra" not in need]
    names += [need for need in needs if need not in names]
    stem = f"{name.replace('-', '_')}-{found.version}"
    with zipfile.ZipFile(f"{house}/{stem}-py3-none-any.whl", "w", strict_timestamps=False) as wheel:
        for module in (found.read_text("top_level.txt") or name).split():
            for start in [found.locate_file(module), found.locate_file(module + ".py")]:
                for path in [start] if start.is_file() else start.rglob("*.py"):
                    wheel.write(path, path.relative_to(found.locate_file("")))
        for file, text in {
            "METADATA": found.read_text("METADATA") or found.read_text("PKG-INFO"),
            "entry_points.txt": found.read_text("entry_points.txt") or "",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "RECORD": "",
        }.items():
            wheel.writestr(f"{stem}.dist-info/{file}", text)
`;

/** Lets pip in a sandbox install these libraries, pytest and what builds a project, and no others. */
export function offerWheels(box: Sandbox, names: string[]): void {
  const house = join(box.root, "wheels");
  Deno.mkdirSync(house);
  execFileSync(PYTHON, ["-I", "-c", REPACK, house, "pytest", "wheel", ...names]);
  Object.assign(box.env, {
    PIP_FIND_LINKS: `${house} /usr/share/python-wheels`,
    PIP_NO_INDEX: "1",
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
  });
}

/** Serves packages to npm in a sandbox, from 127.0.0.1. Each is given as the text of its index.js. */
export function serveNpmPackages(box: Sandbox, packages: Record<string, string>): AsyncDisposable {
  const tarballs = new Map(
    Object.entries(packages).map(([name, code]) => {
      const folder = join(box.root, "packages", name);
      box.write(`${folder}/package/package.json`, JSON.stringify({ name, version: "1.0.0" }));
      box.write(`${folder}/package/index.js`, code);
      return [name, execFileSync("tar", ["-czC", folder, "package"])];
    }),
  );
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const [, name, file] = new URL(url).pathname.split("/");
    const bytes = tarballs.get(name);
    if (!bytes) return new Response(null, { status: 404 });
    if (file) return new Response(new Uint8Array(bytes));
    const integrity = `sha512-${createHash("sha512").update(bytes).digest("base64")}`;
    const dist = { tarball: `${url}/-/${name}-1.0.0.tgz`, integrity };
    const versions = { "1.0.0": { name, version: "1.0.0", dist } };
    return Response.json({ name, "dist-tags": { latest: "1.0.0" }, versions });
  });
  Object.assign(box.env, {
    npm_config_registry: `http://127.0.0.1:${server.addr.port}`,
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_update_notifier: "false",
  });
  return server;
}

/** Runs a shell command in the project, as its user would. */
export async function runInProject(box: Sandbox, command: string): Promise<void> {
  const { code, stdout, stderr } = await box.spawn("sh", ["-c", command]).done;
  assert.equal(code, 0, stdout + stderr);
}
