import assert from "node:assert/strict";
import { join } from "node:path";
import { type Sandbox, until } from "./sandbox.ts";

/** A shell in a real terminal: a tmux server of its own, inside a sandbox. */
export class Terminal {
  readonly #box: Sandbox;

  private constructor(box: Sandbox) {
    this.#box = box;
  }

  static async open(box: Sandbox) {
    for (const name of ["tmux", "bash", "stty"]) {
      if (!box.exists(join(box.bin, name))) box.link(name);
    }
    const terminal = new Terminal(box);
    const shell = ["env", "PS1=$ ", "LANG=C.UTF-8", "bash", "--norc", "--noediting"];
    await terminal.tmux("new-session", "-d", "-x", "80", "-y", "30", ...shell);
    await terminal.shows(/^\$$/m);
    return terminal;
  }

  async tmux(...args: string[]) {
    const server = ["-u", "-f", "/dev/null", "-S", join(this.#box.root, "tmux")];
    const { code, stdout, stderr } = await this.#box.spawn("tmux", [...server, ...args]).done;
    assert.equal(code, 0, stderr);
    return stdout.trimEnd();
  }

  /** All that the terminal holds, with what has scrolled away. */
  screen() {
    return this.tmux("capture-pane", "-p", "-S", "-");
  }

  /** Waits until the screen matches, and gives it. */
  async shows(pattern: RegExp) {
    let screen = "";
    await until(String(pattern), async () => pattern.test(screen = await this.screen()))
      .catch(() => assert.fail(`${pattern} never showed:\n${screen}`));
    return screen;
  }

  type(text: string) {
    return this.tmux("send-keys", "-l", "--", text);
  }

  press(...keys: string[]) {
    return this.tmux("send-keys", ...keys);
  }

  async enter(text: string) {
    await this.type(text);
    await this.press("Enter");
  }

  async paste(text: string) {
    await this.tmux("load-buffer", this.#box.write(join(this.#box.root, "pasted"), text));
    await this.tmux("paste-buffer", "-p");
  }

  /** Waits for the shell's prompt, and checks the last exit code and the terminal's modes. */
  async isSaneAfter(code: number) {
    await this.shows(/\$$/);
    // With bracketed paste left on, the shell would get this between marks, and not run it.
    await this.paste('echo "code $?"; stty -a\n');
    const screen = await this.shows(/^code \d+\n[^$]*icanon[^$]*\$$/m);
    const [, found, modes] = screen.match(/.*^code (\d+)\n(.*)/ms)!;
    assert.equal(Number(found), code, screen);
    for (const mode of ["icanon", "echo", "isig"]) assert.match(modes, new RegExp(`\\s${mode}\\s`));
  }

  async [Symbol.asyncDispose]() {
    await this.tmux("kill-server");
  }
}
