/** Reads and writes text files for an agent that has its client do so, and holds it to the sandbox. */
import { dirname, isAbsolute, resolve } from "node:path";
import { RequestError } from "npm:@agentclientprotocol/sdk@2.12.1";
import { REFUSED } from "../../../../providers/adapter/file_calls.ts";
import { mayChange, mayRead } from "../../../../providers/adapter/permit.ts";
import type { Json } from "../../../../providers/contract.ts";
import { ifExists } from "../../../error.ts";
import { INVALID_PARAMS, type Listener } from "./connection.ts";
import type { AcpSetup } from "./session.ts";

const LARGEST_BYTES = 20 * 2 ** 20;

/** The answers to such an agent's requests. `isApproved` tells what a person has let it touch. */
export function fileRequests(
  { settings, agent: { isOwnFile } }: AcpSetup,
  isApproved: (path: string) => boolean,
): Listener["requests"] | undefined {
  if (!settings.sandbox || !isOwnFile) return undefined;
  const allowedPath = (params: Json, verb: "read" | "change"): string => {
    const path = params.string("path") ?? "";
    const isAllowed = (verb === "read" ? mayRead : mayChange)(settings, path) ||
      isApproved(path) || (path === resolve(path) && isOwnFile(path, verb));
    if (isAllowed && isAbsolute(path)) return path;
    throw new RequestError(INVALID_PARAMS, `${REFUSED} ${verb} ${path}`);
  };
  return {
    "fs/read_text_file": async (params) => {
      const path = allowedPath(params, "read");
      const info = ifExists(() => Deno.statSync(path));
      if (!info) throw RequestError.resourceNotFound(path);
      if (!info.isFile || info.size > LARGEST_BYTES) {
        throw new RequestError(INVALID_PARAMS, `${path} is too large, or no file: use a command`);
      }
      // An edit writes the text back, so it must be exact.
      const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
      const first = (params.number("line") ?? 1) - 1;
      const lines = decoder.decode(await Deno.readFile(path)).split(/(?<=\n)/);
      return { content: lines.slice(first, first + (params.number("limit") ?? Infinity)).join("") };
    },
    "fs/write_text_file": async (params) => {
      const path = allowedPath(params, "change");
      await Deno.mkdir(dirname(path), { recursive: true });
      await Deno.writeTextFile(path, params.string("content") ?? "");
      return {};
    },
  };
}
