import type { Grant } from "../../base/policy/mod.ts";

/** Tells a member what its sandbox is. It is empty for one that runs no commands there. */
export function describeSandbox(
  { access, allow, unconfined = [], expose = [] }: Grant,
): string {
  if (access !== "edit") return "";
  const listed = (commands: readonly string[]): string =>
    commands.map((command) => `\`${command}\``).join(", ");
  const network = expose.includes("network") ? "" : " has no network,";
  const more = [
    allow.length > 0 && `${listed(allow)} (with the network)`,
    unconfined.length > 0 && `${listed(unconfined)} (outside the sandbox)`,
  ].filter(Boolean);
  return [
    "You may run any command, with your shell tool or else the `run` tool of the `lmctl` MCP " +
    `server: it runs in a sandbox that${network} changes only your own folders, hides the user's ` +
    "other files, and ends with all that it started.",
    "A file such as .env that holds the user's secrets may look empty, and then keeps nothing " +
    "that you write to it.",
    "To install a dependency, add it to the project's manifest, then call that `run` tool with " +
    "`setup` to have your set-up run again.",
    more.length > 0 &&
    `Give these to the \`run\` tool, with no other command on the line: ${more.join("; ")}.`,
  ].filter(Boolean).join(" ");
}
