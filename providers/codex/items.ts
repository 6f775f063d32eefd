/** Reads the items of a turn. `codex exec` spells their names `like_this`, and its server `likeThis`. */
import type { Host, Json, ProviderEvent } from "../contract.ts";

/** The event for an item that has started. */
export function itemStarted(item: Json, host: Host): ProviderEvent | undefined {
  switch (itemType(item)) {
    case "commandExecution":
      return { type: "tool", name: "shell", detail: shellLine(item.string("command") ?? "", host) };
    case "mcpToolCall": {
      const name = `mcp__${item.string("server")}__${item.string("tool")}`;
      return { type: "tool", name, detail: item.string("arguments.member") };
    }
  }
}

/** The event for an item that is complete. */
export function itemCompleted(item: Json): ProviderEvent | undefined {
  if (item.string("status") === "declined") return undefined;
  switch (itemType(item)) {
    case "agentMessage":
      return { type: "text", text: item.string("text") ?? "" };
    case "commandExecution": {
      const output = item.string("aggregatedOutput") ?? item.string("aggregated_output") ?? "";
      const exitCode = item.number("exitCode") ?? item.number("exit_code");
      return { type: "tool_result", exitCode, output };
    }
    case "fileChange":
      return { type: "tool", name: "apply_patch", detail: changedPaths(item).join(", ") };
    case "webSearch":
      return { type: "tool", name: "web_search", detail: item.string("query") };
  }
}

export function changedPaths(fileChange: Json): string[] {
  return fileChange.list("changes")
    .flatMap((change) => [change.string("path"), change.string("kind.move_path")])
    .filter((path) => path !== undefined);
}

/**
 * The line that the model wrote, out of `/bin/bash -c 'LINE'`. A person approves this text, so
 * anything that isn't just that is left whole. The model can name a shell of its own making.
 */
export function shellLine(command: string, host: Host): string {
  const [, shell, word] = /^(\S+) -l?c (.*)$/s.exec(command) ?? [];
  if (!word || !SYSTEM_SHELL.test(shell) && shell !== host.env.SHELL) return command;
  const pieces = [...word.matchAll(/'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])|[^\s'"\\]+/gy)];
  if (pieces.map(([piece]) => piece).join("") !== word) return command;
  return pieces.map(([piece, single, double, escaped]) =>
    single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped ?? piece
  ).join("");
}

const SYSTEM_SHELL = /^(\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/(ba|da|z)?sh$/;

function itemType(item: Json): string | undefined {
  return item.string("type")?.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}
