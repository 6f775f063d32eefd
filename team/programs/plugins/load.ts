import { join } from "node:path";
import type { Provider } from "../../../providers/contract.ts";
import { LmctlError, reasonOf } from "../../error.ts";
import { approvalPath, codeFolder, type Pin, readPin } from "../../base/settings/mod.ts";
import { command } from "../../words.ts";
import { readCode } from "./code.ts";
import { programFor } from "../launcher/mod.ts";
import { importProvider } from "./shape.ts";

/** What each plugin threw outside any call, if anything, by the folder of its code. */
const strayErrors = new Map<string, string | undefined>();

/** Loads an installed plugin, if its copy is still the one that the user agreed to. */
export async function loadPlugin(
  name: string,
): Promise<{ provider: Provider; program: readonly string[] }> {
  const pin = readPin(name);
  await assertUnchanged(pin);
  containStrayErrors(pin);
  const stray = strayErrors.get(codeFolder(pin));
  if (stray) throw new LmctlError("provider_error", `Plugin "${name}" is broken: ${stray}`);
  const provider = await importProvider(join(codeFolder(pin), pin.entry), `"${name}"`);
  if (provider.name !== name || provider.command !== pin.command) {
    throw refusal(pin, "its name or command is not the one that was approved");
  }
  return { provider, program: programFor(provider, approvalPath(name)) };
}

/** Throws if a plugin's copy no longer has its pinned SHA-256. It runs none of it. */
export async function assertUnchanged(pin: Pin): Promise<void> {
  const code = await readCode(codeFolder(pin)).catch(() => undefined);
  if (code?.sha256 === pin.sha256 && code.files.has(pin.entry)) return;
  throw refusal(pin, "its copy has changed since it was added, so its SHA-256 doesn't match");
}

/** A throw in a plugin's timer or forgotten promise would end lmctl, and every member's turn. */
function containStrayErrors(pin: Pin): void {
  if (strayErrors.has(codeFolder(pin))) return;
  strayErrors.set(codeFolder(pin), undefined);
  const contain = (event: Event, thrown: unknown): void => {
    if (!(thrown instanceof Error) || !thrown.stack?.includes(`/${pin.name}/${pin.sha256}/`)) {
      return;
    }
    event.preventDefault();
    strayErrors.set(codeFolder(pin), `it threw outside any call: ${reasonOf(thrown)}`);
  };
  addEventListener("error", (event) => contain(event, event.error));
  addEventListener("unhandledrejection", (event) => contain(event, event.reason));
}

function refusal({ name, source }: Pin, reason: string): LmctlError {
  return new LmctlError("provider_error", `Plugin "${name}" is refused: ${reason}`, {
    hint: `review it, then run ${command("plugin", "add", source)}`,
  });
}
