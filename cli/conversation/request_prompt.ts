import { isInForeground } from "../../team/base/platform/mod.ts";
import { sleep } from "../../team/time.ts";
import type { Context } from "../command.ts";
import { pressCtrlC } from "../signals.ts";
import { Keyboard } from "./keyboard.ts";
import { LineEditor } from "./line_editor.ts";
import { type RequestActivity, takeRequests } from "./prompt_hook.ts";
import { RequestQueue } from "./request_queue.ts";

/** Long enough for the terminal to hand over the keys that it has kept. */
const TYPED_AHEAD_MS = 50;

/** Opens a prompt whenever a request waits, for as long as a command with `--ask` runs. */
export function promptForRequests({ channel, caller }: Context): Disposable {
  const queue = new RequestQueue(channel);
  const held = new DisposableStack();
  let editor: LineEditor | undefined;
  let steps = Promise.resolve();

  const close = (): void => {
    editor?.[Symbol.dispose]();
    editor = undefined;
  };
  const showNext = (): void => {
    if (queue.isEmpty) return close();
    // What was typed for one request must not answer the next.
    if (!queue.current) editor?.clear();
    queue.showNext();
  };
  const hear = async (activity: RequestActivity): Promise<void> => {
    if (activity.type === "asked" && !editor) {
      const operator = await caller();
      await dropTypedAhead();
      if (held.disposed) return;
      editor = new LineEditor(channel, {
        entered(line): void {
          queue.answer(operator, line);
          showNext();
        },
        interrupted: pressCtrlC,
        ended(): void {},
        help: () => `${queue.help()} · Ctrl-C stops`,
      });
    }
    queue.hear(activity);
    showNext();
  };
  held.use(takeRequests(channel, (activity) => {
    if (activity.type === "asked" && !editor && !isInForeground()) return false;
    steps = steps.then(() => hear(activity));
    return true;
  }));
  held.defer(close);
  return held;
}

/** Keys that were pressed before a request was shown are no answer to it. */
async function dropTypedAhead(): Promise<void> {
  const ignore = (): Promise<void> => Promise.resolve();
  using _keyboard = new Keyboard({
    pressed: (_, { ctrl, name }) => ctrl && name === "c" && pressCtrlC(),
    ...{ pasted: ignore, closed: ignore, hide: ignore, draw: ignore },
  });
  await sleep(TYPED_AHEAD_MS);
  // On a busy machine that time can pass with no look at the terminal. Another wait gives it one.
  await sleep(1);
}
