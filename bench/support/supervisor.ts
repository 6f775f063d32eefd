import { join } from "node:path";
import { createInterface } from "node:readline";
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Sandbox } from "../../tests/support/sandbox.ts";

/** An `lmctl mcp` that is asked for one chat at a time. It doesn't poll, so its times are exact. */
export class Supervisor implements AsyncDisposable {
  readonly #child;
  readonly #lines: AsyncIterator<string>;
  #calls = 0;

  constructor({ bin, dir, env }: Sandbox) {
    this.#child = spawn(join(bin, "lmctl"), ["mcp"], {
      cwd: dir,
      env,
      stdio: ["pipe", "pipe", "ignore"],
    });
    this.#lines = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
  }

  get pid(): number {
    return this.#child.pid ?? 0;
  }

  async chat(member: string, text: string): Promise<unknown> {
    const params = { name: "chat", arguments: { member, text } };
    const request = { jsonrpc: "2.0", id: ++this.#calls, method: "tools/call", params };
    this.#child.stdin.write(`${JSON.stringify(request)}\n`);
    while (true) {
      const message = JSON.parse((await this.#lines.next()).value);
      if (message.id === request.id) return message.result;
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#child.stdin.end();
    if (this.#child.exitCode === null) await once(this.#child, "exit");
  }
}
