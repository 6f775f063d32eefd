import { basename, join } from "node:path";
import { closest } from "../../../grammar/suggest.ts";
import type { Provider } from "../../../providers/contract.ts";
import { BUILT_IN } from "../../../providers/load.ts";
import { LmctlError, onDisk } from "../../error.ts";
import { FileLock } from "../../base/locks/mod.ts";
import { homeFolder, homePath, removePath, replaceFile } from "../../base/platform/mod.ts";
import {
  approvalPath,
  codeFolder,
  type Pin,
  pinPath,
  pluginNames,
} from "../../base/settings/mod.ts";
import { writeCode } from "./code.ts";
import type { Candidate } from "./fetch.ts";
import { importProvider } from "./shape.ts";

/** A plugin that runs from a temporary copy: exactly the bytes that were shown, and no others. */
export interface Trial extends Disposable {
  provider: Provider;
  /** An approval of its command, for as long as the trial lasts. */
  approval: string;
}

/** Runs a candidate's module for the first time. The user must have agreed. */
export async function tryPlugin({ code, entry, source }: Candidate): Promise<Trial> {
  using held = new DisposableStack();
  const folder = onDisk("make a temporary folder", () => Deno.makeTempDirSync());
  held.defer(() => removePath(folder));
  writeCode(code, join(folder, "code"));
  const provider = await importProvider(join(folder, "code", entry), source).catch((thrown) => {
    throw new LmctlError("invalid", thrown.message.replaceAll(`file://${folder}/code/`, ""));
  });
  refuseBuiltInName(provider.name);
  const approval = join(folder, "approved");
  writeApproval(approval, provider.command);
  const kept = held.move();
  return { provider, approval, [Symbol.dispose]: () => kept.dispose() };
}

export function refuseBuiltInName(name: string): void {
  if (!BUILT_IN.has(name)) return;
  throw new LmctlError(
    "invalid",
    `A plugin can't take the name of the built-in provider "${name}"`,
    {
      hint: "give it another `name`",
    },
  );
}

/** Stores and pins a plugin. One of the same name keeps its pin until the new copy is whole. */
export function installPlugin(candidate: Candidate, { name, command }: Provider): Pin {
  const { source, commit, entry, code } = candidate;
  const pin = { name, source, commit, sha256: code.sha256, entry, command };
  using _lock = FileLock.onFolder(homeFolder("plugins"));
  const folder = homeFolder("plugins", name);
  removePath(codeFolder(pin));
  writeCode(code, codeFolder(pin));
  writeApproval(approvalPath(name), command);
  replaceFile(pinPath(name), `${JSON.stringify(pin, null, 2)}\n`, 0o600);
  for (const old of Deno.readDirSync(folder)) {
    if (old.isDirectory && old.name !== basename(codeFolder(pin))) {
      removePath(join(folder, old.name));
    }
  }
  return pin;
}

/** Removes a plugin and its approval. Its `stateDir` stays, as it may hold sessions. */
export function removePlugin(name: string): void {
  const names = pluginNames();
  if (!names.includes(name)) {
    const meant = closest(name, names);
    const problem = BUILT_IN.has(name) ? "is built in" : "is not an installed plugin";
    throw new LmctlError("invalid", `Cannot remove "${name}": it ${problem}`, {
      hint: meant ? `did you mean "${meant}"?` : "`lmctl plugin list` shows the plugins",
    });
  }
  using _lock = FileLock.onFolder(homePath("plugins"));
  removePath(homePath("plugins", name));
}

function writeApproval(path: string, command: string | undefined): void {
  replaceFile(path, command === undefined ? "" : `${command}\n`, 0o600);
}
