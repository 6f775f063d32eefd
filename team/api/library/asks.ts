import { callOperation, type Failure } from "../operations/mod.ts";
import type { Ask } from "../../programs/runtime/mod.ts";
import { PROGRAM } from "./program.ts";

/**
 * The questions and approvals that are open in any team, oldest first, as `lmctl asks` lists them.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { listAsks } from "lmctl";
 *
 * assert.deepEqual(await listAsks(), { status: "ok", asks: [] });
 * ```
 */
export function listAsks(): Promise<{ status: "ok"; asks: Ask[] } | Failure> {
  return callOperation("listAsks", {}, { program: PROGRAM });
}

/** Answers a question, as `lmctl answer` does. The first answer wins, and a member can't give one. */
export function answer(id: string, text: string): Promise<{ status: "ok" } | Failure> {
  return callOperation("answer", { id, text }, { program: PROGRAM });
}

/**
 * Lets a tool call run, as `lmctl approve` does. `always` adds its command to the member's
 * `unconfined=`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { approve, deny, seed, streamChat } from "lmctl";
 *
 * await Deno.writeTextFile("asks.lmctl", "_MEMBER_ alias=Lead provider=mock");
 * await seed("asks.lmctl");
 * const text = "!run make test\n!run make deploy";
 * for await (const event of streamChat("asks.lmctl:Lead", text, { askMs: 60_000 })) {
 *   if (event.type === "asked") {
 *     const { id, command } = event.ask;
 *     await (command === "make test" ? approve(id) : deny(id, "only tests may run"));
 *   }
 *   if (event.type !== "result") continue;
 *   assert.deepEqual(event.result.status === "ok" && event.result.denied, ["run make deploy"]);
 * }
 * ```
 */
export function approve(
  id: string,
  { always }: { always?: boolean } = {},
): Promise<{ status: "ok" } | Failure> {
  return callOperation("approve", { id, always }, { program: PROGRAM });
}

/** Refuses a tool call, as `lmctl deny` does. The member is told the reason, and goes on. */
export function deny(id: string, reason?: string): Promise<{ status: "ok" } | Failure> {
  return callOperation("deny", { id, reason }, { program: PROGRAM });
}
