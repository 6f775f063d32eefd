import type { Failure, Line, LiveSession, ProviderProcess } from "../contract.ts";

/**
 * A program that speaks JSON lines for many turns. Its output is read between turns too, to notice
 * that it has died or has begun work unasked.
 */
export class LiveProgram {
  readonly process: ProviderProcess;
  readonly #lines: AsyncIterator<Line>;
  readonly #isWork: (line: Line) => boolean;
  /** The line that is being waited for. A turn takes this over from the watch between turns. */
  #next?: Promise<IteratorResult<Line>>;
  #reader = 0;
  #alive = true;

  /** A line between turns for which `isWork` is true gets the program stopped. */
  constructor(process: ProviderProcess, isWork: (line: Line) => boolean) {
    this.process = process;
    this.#lines = process[Symbol.asyncIterator]();
    this.#isWork = isWork;
  }

  get alive(): boolean {
    return this.#alive;
  }

  send(message: object): void {
    this.process.write(`${JSON.stringify(message)}\n`);
  }

  /** The output from now on, until the program exits or another reader takes over. */
  read(): AsyncGenerator<Line> {
    return this.#readAs(++this.#reader);
  }

  /** Skips to the first line that is wanted. It gives undefined if the program exits first. */
  async find(isWanted: (line: Line) => boolean): Promise<Line | undefined> {
    for await (const line of this.read()) if (isWanted(line)) return line;
  }

  /** Watches the output until the next `read`. Call it when a turn has ended. */
  async watch(): Promise<void> {
    for await (const line of this.read()) if (this.#isWork(line)) return await this.stop();
  }

  /** Ends the program and its children. If that fails, lmctl tries again and reports it. */
  async stop(): Promise<void> {
    this.#alive = false;
    await this.process.stop().catch(() => {});
  }

  async *#readAs(reader: number): AsyncGenerator<Line> {
    while (reader === this.#reader) {
      const { done, value } = await (this.#next ??= this.#lines.next());
      if (done) this.#alive = false;
      if (done || reader !== this.#reader) return;
      this.#next = undefined;
      yield value;
    }
  }
}

/** The session of a program that couldn't open it. Its one turn reports why. */
export function failedSession(failure: Failure): LiveSession {
  const session = {
    usable: true,
    async *turn(): AsyncGenerator<Failure> {
      session.usable = false;
      yield failure;
    },
    interrupt() {},
    steer() {},
  };
  return session;
}

/** Whether a shell command line may leave something running after it returns. */
export function mayLeaveProcess(command: string): boolean {
  return /(?<![&<>|])&(?![&>])|\b(nohup|setsid|disown)\b/.test(command);
}
