import { TURN_VARIABLE } from "../team/variables.ts";
import { type Context, findCommand } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { dispatch } from "./dispatch.ts";
import { printError } from "./output/errors.ts";

/** Runs a command line where it belongs: here, or inside a turn at that turn's supervisor. */
export async function route(argv: readonly string[], context: Context): Promise<number> {
  // A provider waits for this on every turn, so it is spared the reading of arguments.
  const hasRunTool = argv.join(" ") === "internal-mcp-with-run";
  if (context.inTurn && (hasRunTool || argv.join(" ") === "mcp")) {
    await (await import("./mcp/server.ts")).serveStdio(context, { hasRunTool });
    return 0;
  }
  if (/^internal-(shell|claude-shell|claude-hook)$/.test(argv[0] ?? "")) {
    const { judgeClaudeCall, runInSandbox } = await import("./delegation/shell.ts");
    if (argv[0] === "internal-claude-hook") return judgeClaudeCall();
    return runInSandbox(argv[1] ?? "", { fromClaude: argv[0] === "internal-claude-shell" });
  }
  if (argv[0] === "internal-file-hook") {
    return (await import("./delegation/shell.ts")).judgeFileCall();
  }
  const entry = findCommand(COMMANDS, argv)?.entry;
  if (!context.inTurn || !entry || entry.local) return dispatch(argv, context);
  try {
    const [{ connectToSupervisor }, { runRemotely }] = await Promise.all([
      import("../team/base/supervisor/mod.ts"),
      import("./delegation/client.ts"),
    ]);
    const connection = await connectToSupervisor(Deno.env.get(TURN_VARIABLE) ?? "");
    return await runRemotely(connection, argv, context);
  } catch (thrown) {
    printError(context.channel, thrown);
    return 1;
  }
}
