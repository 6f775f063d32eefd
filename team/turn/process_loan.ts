import type { LiveMessage, Session, Turn } from "../../providers/contract.ts";
import { TURN_KINDS } from "../turn_kinds.ts";
import type { Claim } from "./claim/mod.ts";
import { childEnv } from "../base/platform/mod.ts";
import { inProvider, ProviderHost, redactor, turnMark } from "../programs/process/mod.ts";
import { SessionProcess, type WarmKey } from "../programs/runtime/mod.ts";
import { recordBorrowedProcess } from "../base/store/mod.ts";
import type { JsonConnection } from "../base/supervisor/mod.ts";
import { ActiveTurn } from "./active_turn.ts";
import { Exchange } from "./exchange.ts";
import { providerSettings } from "./prepare.ts";
import type { PreparedTurn, TurnRequest } from "./request.ts";
import {
  isShellRequest,
  memberPolicy,
  MemberSandbox,
  refuseOtherCalls,
  serveShell,
  type Workplace,
  workplaceOf,
} from "./sandbox/mod.ts";

/** The process that a turn borrows: a warm one if one fits, and otherwise a new one. */
export class ProcessLoan {
  /** Resolves once a process that was given back to exit has done so. */
  exiting?: Promise<void>;
  readonly #turn: ActiveTurn;
  readonly #prepared: PreparedTurn;
  readonly #request: TurnRequest;
  readonly #workplace?: Workplace;
  /** What the sandbox keeps in the member's folder, until none of its commands can still run. */
  readonly #inFolder = new DisposableStack();
  #asked?: { settings: ReturnType<typeof providerSettings>; key: WarmKey };
  #held?: { process: SessionProcess; lent: Disposable };
  #hasStarted = false;

  constructor(turn: ActiveTurn, prepared: PreparedTurn, request: TurnRequest) {
    this.#turn = turn;
    this.#prepared = prepared;
    this.#request = request;
    this.#workplace = workplaceOf(prepared.claim, prepared.grant, {
      ...request,
      secretFiles: prepared.secretFiles,
    });
    turn.signal.addEventListener("abort", this.#stopProcess);
  }

  get host(): ProviderHost {
    return this.#process.host;
  }

  /** What the provider is asked for, but for the message. */
  get settings(): Omit<Turn, "text"> {
    const sandbox = this.#turn.sandbox?.forProvider();
    const whole = { ...this.#terms.settings, ...this.#process.routes, ...sandbox && { sandbox } };
    return sandbox && !this.#turn.hasConfinedShell ? withoutOwnShell(whole) : whole;
  }

  /** Whether the process holds the session open, and so outlasts a reply. */
  get isLive(): boolean {
    return this.#held?.process.live !== undefined;
  }

  /** Takes a warm process or makes a new one. Any other process of the session is ended first. */
  async borrow(): Promise<void> {
    const { runtime, id } = this.#turn;
    const warm = await runtime.warm.take(this.#terms.key, id);
    this.#lendToTurn(warm ?? this.#newProcess(this.#prepared.session?.id));
    const { sandbox } = this.#turn;
    if (!sandbox) return;
    this.#inFolder.defer(() => sandbox.clear());
    if (this.#prepared.loaded.provider.ownSandbox) this.#inFolder.use(sandbox.holdForProvider());
  }

  /** Sends a message. It goes to a live program where the provider has one, opened if need be. */
  async start(message: LiveMessage, session?: Session): Promise<Exchange> {
    const { loaded: { provider }, claim } = this.#prepared;
    if (!this.#process.usable && (this.#hasStarted || this.isLive)) {
      await this.close();
      this.#turn.signal.throwIfAborted();
      this.#lendToTurn(this.#newProcess(session?.id));
    }
    this.#hasStarted = true;
    const process = this.#process;
    const reused = this.isLive;
    const { images: _, ...settings } = this.settings;
    if (!process.live && TURN_KINDS[claim.kind].work) {
      const askPerson = asksForApproval(claim);
      process.live = await inProvider(() =>
        provider.live?.open({ ...settings, session, askPerson }, process.host)
      );
    }
    this.#turn.signal.throwIfAborted();
    const turn = { ...settings, ...message };
    return inProvider(() => {
      const events = process.live?.turn(message) ??
        (session
          ? provider.resume({ ...turn, session }, process.host)
          : provider.launch(turn, process.host));
      return new Exchange(process, events, { resumes: session !== undefined, reused });
    });
  }

  /**
   * After a turn that went well, the process stays warm or is left to exit, so that the reply is
   * recorded at once. After any other it is ended first.
   */
  async giveBack(sessionId?: string): Promise<void> {
    const { runtime: { warm, liveness: { owner } }, signal } = this.#turn;
    if (!this.#held) return;
    const { process, lent } = this.#held;
    const kept = !signal.aborted && warm.keep(process, { ...this.#terms.key, sessionId }, owner);
    if (kept) {
      lent[Symbol.dispose]();
      this.exiting = kept.exiting?.finally(() => this.#inFolder.dispose());
    } else await this.close();
    if (!this.exiting) this.#inFolder.dispose();
    this.#held = undefined;
    // A signal with a listener lives as long as those that it follows, and would keep the turn.
    signal.removeEventListener("abort", this.#stopProcess);
  }

  async close(): Promise<void> {
    using _lent = this.#held?.lent;
    await this.#held?.process.close();
  }

  /** A live program is asked to stop first, so that its session stays whole. */
  readonly #stopProcess = (): void => {
    if (!this.#held?.process.live) this.#held?.process.stop(this.#turn.signal.reason);
  };

  get #process(): SessionProcess {
    if (!this.#held) throw new Error("the turn has no process");
    return this.#held.process;
  }

  get #terms(): { settings: ReturnType<typeof providerSettings>; key: WarmKey } {
    if (this.#asked) return this.#asked;
    const { claim, claim: { member, kind }, grant, session } = this.#prepared;
    const settings = providerSettings(this.#prepared, this.#request);
    const all = [
      { ...settings, images: undefined },
      grant,
      this.#workplace && memberPolicy(this.#workplace),
      // Deno lists the variables in a different order each time.
      Object.entries(childEnv(this.#prepared.env)).sort(),
      [member.id, asksForApproval(claim), !TURN_KINDS[kind].work],
    ];
    const { id: memberId, line: { provider } } = member;
    const key = { memberId, provider, sessionId: session?.id, settings: JSON.stringify(all) };
    return this.#asked = { settings, key };
  }

  #newProcess(sessionId?: string): SessionProcess {
    const { runtime, id } = this.#turn;
    const { loaded, env, grant: { dir, access } } = this.#prepared;
    const mark = turnMark(runtime.liveness.owner, id);
    const isConfined = this.#workplace !== undefined;
    const sandbox = { isConfined, hasRunTool: isConfined && access === "edit" };
    return new SessionProcess(runtime, { loaded, dir, mark, sessionId, env, ...sandbox });
  }

  #lendToTurn(process: SessionProcess): void {
    const turn = this.#turn;
    const { runtime: { store, commands }, asCaller } = turn;
    const call = <T>(start: () => Promise<T>): Promise<T> => {
      this.#request.calling?.();
      return turn.awaitCall(start());
    };
    const sandbox = turn.sandbox = this.#workplace && new MemberSandbox(this.#workplace, process);
    turn.hasConfinedShell = this.#prepared.loaded.provider.confines?.shell === true;
    const serve = async (connection: JsonConnection, isConfined: boolean): Promise<void> => {
      const granted = { ...this.#terms.settings, ...process.routes };
      const request = sandbox && await connection.peek();
      if (sandbox && !request) return;
      if (request && isConfined && await refuseOtherCalls(connection, request, granted)) {
        return;
      }
      // A command that hangs is silence, unlike a call to a teammate.
      if (request && !isConfined && isShellRequest(request)) {
        return await turn.runtime.track(
          serveShell(connection, { sandbox, settings: this.settings }),
        );
      }
      await call(() => commands.serve(connection, asCaller));
    };
    const lent = process.lendTo({
      serve: (connection) => serve(connection, false),
      serveConfined: sandbox && ((connection) => serve(connection, true)),
      chat: (member, text) => call(() => commands.chat(asCaller, member, text)),
      spawned: () => store.attempt(() => recordBorrowedProcess(store, turn.id, process.identity)),
      onOutput: () => turn.lastSignAt = Date.now(),
    });
    this.#held = { process, lent };
    const given = { ...this.#prepared.copied, ...this.#prepared.env };
    turn.redact = redactor(process.host.env, given);
    turn.redactMessage = redactor({}, given);
    if (turn.signal.aborted && !process.live) process.stop(turn.signal.reason);
  }
}

/** That CLI would run the commands of `allow=` outside the sandbox, so it isn't told of them. */
function withoutOwnShell(settings: Omit<Turn, "text">): Omit<Turn, "text"> {
  if (settings.access !== "edit") return settings;
  return { ...settings, allow: [], systemPrompt: `${settings.systemPrompt}\n\n${USE_RUN_TOOL}` };
}

const USE_RUN_TOOL = "Your own shell tool doesn't run your commands. Give each to the `run` tool " +
  "of the `lmctl` MCP server. If you have no such tool, give your shell `lmctl run 'COMMAND'`, " +
  "or `lmctl run --setup` for your set-up.";

/** A reviewer never asks, since what it changed would be neither checked nor reviewed. */
function asksForApproval({ caller, kind }: Claim): boolean {
  return Boolean(caller.askMs) && kind !== "verdict";
}
