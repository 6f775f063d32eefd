/** Several users at work at once, while processes are killed and frozen, and the disk fills up. */
import { settlesWithin, sleep } from "../../team/time.ts";
import { until } from "../support/sandbox.ts";
import { ACTIONS, DECK } from "./actions.ts";
import { Dice } from "./dice.ts";
import { LAST_BYTES } from "./disk.ts";
import { freezeSome, signal as send } from "./processes.ts";
import type { Command, World } from "./world.ts";

const USERS = 4;
/** It only keeps a stuck command from hanging the test. */
const LIMIT_MS = 600_000;
const VICTIMS = ["none", "none", "command", "command", "provider", "supervisor"];
/** How many commands a relay may live through. */
const RELAY_LIFE = 40;
/** How many commands may start between one freeze, usage limit or full disk and the next. */
const QUIET_SPELL = 24;

export class Storm {
  /** How many signals reached a live process, by victim and signal. */
  readonly kills: Record<string, number> = {};
  /** How often each of the other troubles came. */
  readonly troubles: Record<string, number> = {};
  readonly #world: World;
  readonly #seed: number;
  /** How long each action last took when left alone, so that kills spread over it at any load. */
  readonly #spans: Record<string, number> = {};
  #left: number;

  constructor(world: World, { seed, kills }: { seed: number; kills: number }) {
    this.#world = world;
    this.#seed = seed;
    this.#left = kills;
  }

  /** Runs until enough processes were killed and every command has ended. */
  async run() {
    const users = Array.from({ length: USERS }, (_, user) => this.#work(user));
    await Promise.all([...users, this.#relay(), this.#trouble()]).finally(() => this.#left = 0);
  }

  async #work(user: number) {
    for (let step = 0; this.#left > 0; step++) {
      const tag = `t${user}-${step}`;
      const dice = new Dice(this.#seed, tag);
      const action = dice.pick(DECK);
      const { args, env } = ACTIONS[action]({ world: this.#world, dice, tag });
      const began = Date.now();
      const command = this.#start({ action, tag, args: [...args, "--json"] }, env);
      const { done } = command.process;
      await settlesWithin(done, dice.upTo(1.2 * (this.#spans[action] ?? 500)));
      const victim = dice.pick(VICTIMS);
      if (victim === "command") this.#killCommand(command, dice);
      // A provider runs for only a small part of a command's time.
      while (victim === "provider" || victim === "supervisor") {
        if (await this.#killLogged(victim, dice) || await settlesWithin(done, 50)) break;
      }
      await this.#ended(command);
      if (!command.killed) this.#spans[action] = Date.now() - began;
    }
  }

  async #relay() {
    for (let life = 0; this.#left > 0; life++) {
      const dice = new Dice(this.#seed, "relay", life);
      const args = ["serve", "start", "--port", "0"];
      const command = this.#start({ action: "relay", tag: `r${life}`, args });
      await this.#commandsStarted(dice.upTo(RELAY_LIFE));
      this.#killCommand(command, dice);
      await this.#ended(command);
    }
  }

  async #trouble() {
    const world = this.#world;
    const kinds = ["freeze", "usage limit", ...world.disk ? ["full disk"] : []];
    for (let turn = 0; this.#left > 0; turn++) {
      const dice = new Dice(this.#seed, "trouble", turn);
      const kind = kinds[turn % kinds.length];
      await this.#commandsStarted(dice.upTo(QUIET_SPELL));
      this.troubles[kind] = (this.troubles[kind] ?? 0) + 1;
      if (kind === "freeze") {
        world.frozen = true;
        await freezeSome(world, dice);
        world.frozen = false;
      } else if (kind === "usage limit") world.limitFor(dice.pick([1, 2]));
      else {
        using _full = world.disk!.fill(dice.pick(LAST_BYTES));
        await sleep(dice.upTo(1500));
      }
    }
  }

  #commandsStarted(count: number) {
    const { commands } = this.#world;
    const end = commands.length + count;
    return until("more commands start", () => commands.length > end || this.#left <= 0, LIMIT_MS);
  }

  #start(command: Omit<Command, "process">, env?: Record<string, string>) {
    const started: Command = { ...command, process: this.#world.start(command.args, { env }) };
    this.#world.commands.push(started);
    return started;
  }

  #ended({ args, process }: Command) {
    return until(`lmctl ${args.join(" ")} ends`, () => settlesWithin(process.done, 1000), LIMIT_MS);
  }

  #killCommand(command: Command, dice: Dice) {
    if (command.process.exited) return;
    this.#kill(command.process.pid, {
      victim: command.action === "relay" ? "relay" : "command",
      dice,
    });
  }

  /**
   * Kills a stand-in, or the lmctl that started one, detached or not. Gives false if none runs. A
   * stand-in whose lmctl is dead is spared, since the checks must see whether lmctl ends it.
   */
  async #killLogged(victim: "provider" | "supervisor", dice: Dice) {
    const pairs = this.#world.logged("start").slice(-8)
      .map(({ pid, words: [parent] }) => ({ provider: pid, supervisor: Number(parent) }));
    const running = await this.#world.processes(pairs.flatMap(Object.values));
    const isRunning = (pid: number) => running.some((process) => process.pid === pid);
    const live = pairs.filter((pair) => isRunning(pair.supervisor) && isRunning(pair[victim]));
    if (live.length > 0) this.#kill(dice.pick(live)[victim], { victim, dice });
    return live.length > 0;
  }

  #kill(pid: number, { victim, dice }: { victim: string; dice: Dice }) {
    const signal = dice.pick(["SIGKILL", "SIGKILL", "SIGTERM"] as const);
    if (!send(pid, signal)) return;
    const command = this.#world.commands.findLast(({ process }) => process.pid === pid);
    if (command && !command.process.exited) command.killed = true;
    this.kills[`${victim} ${signal}`] = (this.kills[`${victim} ${signal}`] ?? 0) + 1;
    this.#left--;
  }
}
