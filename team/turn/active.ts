import { join } from "node:path";
import type { Turn } from "../../providers/contract.ts";
import { ifExists, LmctlError } from "../error.ts";
import type { Grant } from "../policy/mod.ts";
import { ProviderHost, redactor, turnMark } from "../process/mod.ts";
import type { Caller, FlowOp, Payer, RunningTurn, TimeLimits, Watcher } from "../runtime/mod.ts";
import {
  addEvents,
  EVENTS_KEPT,
  markUnawaited,
  type MemberRef,
  recordProviderProcess,
  type TurnEvent,
} from "../store/mod.ts";
import { launcherFolder, routeRequest, routeVariables } from "../supervisor/mod.ts";
import { excerpt } from "../words.ts";
import { commitAccess } from "../worktree/mod.ts";
import { systemPrompt } from "./briefing.ts";
import type { Prepared } from "./prepare.ts";

/** What sets one turn apart from another of the same member. */
export interface TurnTraits extends TimeLimits {
  hops?: number;
  budgets?: readonly number[];
  op?: FlowOp;
  /** In place of the team briefing. */
  systemPrompt?: string;
  /** More folders that the member may change. */
  writable?: readonly string[];
  watch?: Watcher;
}

const EVENT_CHARS = 2000;
const CALL_TIMEOUT_MS = 24 * 60 * 60 * 1000;

/** A turn while it runs: its token, its host, its events and the means to stop it. */
export class ActiveTurn implements RunningTurn {
  readonly id: number;
  readonly member: MemberRef;
  readonly parent?: RunningTurn;
  readonly startedAt: number = Date.now();
  readonly grant: Grant;
  readonly payer: Payer;
  readonly limits: TimeLimits;
  readonly hops: number;
  readonly budgets: readonly number[];
  readonly op?: FlowOp;
  readonly watch: Watcher;
  readonly prepared: Prepared;
  readonly host: ProviderHost;
  /** What the provider is asked for, but for the text. */
  readonly request: Omit<Turn, "text">;
  readonly redact: (text: string) => string;
  ended = false;
  /** When the provider last gave a sign of life. */
  heardAt: number = Date.now();
  /** How many of its calls the member is waiting for. */
  calls = 0;
  readonly #stop = new AbortController();
  readonly #cancelCalls = new AbortController();
  readonly #held = new DisposableStack();
  #events: TurnEvent[] = [];

  constructor(prepared: Prepared, traits: TurnTraits) {
    const { claim, loaded, grant, session } = prepared;
    const { runtime, turn: parent } = claim.caller;
    const { store, commands, liveness } = runtime;
    this.id = claim.turnId;
    this.member = claim.member;
    this.parent = parent;
    this.grant = grant;
    this.payer = prepared.payer;
    const { timeoutMs, idleTimeoutMs = parent?.limits.idleTimeoutMs } = traits;
    this.limits = { timeoutMs, idleTimeoutMs };
    this.hops = traits.hops ?? 0;
    this.budgets = traits.budgets ?? [];
    this.op = traits.op;
    this.prepared = prepared;
    this.watch = (turn, activity) => {
      traits.watch?.(turn, activity);
      parent?.watch(turn, activity);
    };

    const signal = AbortSignal.any([claim.caller.signal, this.#cancelCalls.signal]);
    const self: Caller = { runtime, cwd: grant.dir, signal, turn: this };
    const launchers = loaded.program.length > 0 ? launcherFolder(commands.self()) : "";
    const token = runtime.supervisor.open((wire) => this.#call(commands.serve(wire, self)));
    this.#held.use(token);
    this.host = new ProviderHost(loaded, {
      dir: grant.dir,
      mark: turnMark(liveness.owner, this.id),
      scratch: join(liveness.folder, String(this.id)),
      env: {
        ...routeVariables(launchers, token.address),
        LMCTL_SELF_SESSIONID: session?.id,
      },
      signal: AbortSignal.any([claim.caller.signal, this.#stop.signal]),
      chat: (member, text) => this.#call(commands.chat(self, member, text)),
      spawned: (pid) => store.attempt(() => recordProviderProcess(store, this.id, pid)),
      heard: () => this.heardAt = Date.now(),
    });
    this.redact = redactor(this.host.env);
    const commits = commitAccess(store, grant);
    this.request = {
      dir: grant.dir,
      model: claim.member.line.model,
      effort: claim.member.line.effort,
      systemPrompt: traits.systemPrompt ?? systemPrompt(claim),
      access: grant.access,
      allow: [...grant.allow, ...commits.allow],
      writable: [grant.memory, ...commits.writable, ...traits.writable ?? []].filter(isFolder),
      ...routeRequest(launchers, commands, CALL_TIMEOUT_MS),
    };

    const unawait = (): unknown => store.attempt(() => markUnawaited(store, this.id));
    if (claim.gone?.aborted) unawait();
    claim.gone?.addEventListener("abort", unawait);
    this.#held.defer(() => claim.gone?.removeEventListener("abort", unawait));
    runtime.turns.add(this);
    this.watch(this, { type: "start" });
    for (const notice of prepared.notices) this.note("notice", notice);
  }

  /** Ends the turn for a reason. The calls that it made go on, as they are paid for. */
  stop(reason: LmctlError): void {
    this.#stop.abort(reason);
  }

  /** Ends the turn for a reason, and every turn below it. */
  interrupt(reason: LmctlError): void {
    this.stop(reason);
    const because = `its caller, ${this.member.alias}, was stopped`;
    this.#cancelCalls.abort(new LmctlError("interrupted", `Interrupted: ${because}`));
  }

  /** Tells the watchers of an event, and keeps it for `saveEvents`. */
  note(type: TurnEvent["type"], text: string): void {
    const event = { at: Date.now(), type, text: excerpt(this.redact(text), EVENT_CHARS) };
    if (this.#events.push(event) > EVENTS_KEPT) this.#events.shift();
    this.watch(this, event);
  }

  /** Writes the events since the last call. If the store fails, they wait for the next. */
  saveEvents(): void {
    const { store } = this.prepared.claim.caller.runtime;
    if (this.#events.length === 0) return;
    if (!store.attempt(() => addEvents(store, this.id, this.#events))) this.#events = [];
  }

  [Symbol.dispose](): void {
    this.ended = true;
    this.#held.dispose();
    this.prepared.claim.caller.runtime.turns.delete(this);
    this.watch(this, { type: "end" });
  }

  async #call<T>(call: Promise<T>): Promise<T> {
    this.calls++;
    try {
      return await this.prepared.claim.caller.runtime.track(call);
    } finally {
      this.calls--;
      this.heardAt = Date.now();
    }
  }
}

function isFolder(path: string | undefined): path is string {
  return path !== undefined && ifExists(() => Deno.statSync(path).isDirectory) === true;
}
