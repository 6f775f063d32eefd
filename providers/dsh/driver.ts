/**
 * A dsh plugin that takes the place of its headless runner, which can't resume, read stdin or print
 * events. It reads the turn from its first line of input, and prints the session's events as JSON
 * lines. It prints an `approval` for a call that wants out of the sandbox, and reads the answer.
 * It follows the source of `refusalOf`, which judges a call of a file tool.
 */
export const DRIVER = `
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";

export const inject =
  ["agentDefaultModel", "agents", "permissionPresets", "sessions", "systemPrompt", "tools"];

export function apply(ctx) {
  run(ctx)
    .catch((error) => print({ type: "error", message: error?.message ?? String(error) }))
    .finally(() => ctx.get("appExit")(0));
}

const print = (line) => process.stdout.write(JSON.stringify(line) + "\\n");

async function run(ctx) {
  const input = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const read = async () => JSON.parse((await input.next()).value);
  const turn = await read();
  await ctx.get("loader")?.await();

  // A section is a template with no escape for braces, but a variable's value is plain text.
  ctx.systemPrompt.variable("lmctl_role", () => turn.systemPrompt);
  ctx.systemPrompt.section({ name: "lmctl:role", order: 1, text: "{{lmctl_role}}" });
  if (turn.tools) {
    ctx.tools.guard(({ name }) => turn.tools.includes(name) ? undefined : turn.refusal);
  }

  if (turn.withheld) {
    ctx.tools.guard((call) =>
      call.name === "bash" ? turn.withheld : refusalOf(call.name, call.arguments)
    );
  }

  const { reasoningEffort, ...defaults } = ctx.agentDefaultModel.currentSelection();
  const model = turn.model ?? defaults;
  const effort = turn.effort ?? (turn.model ? undefined : reasoningEffort);
  // A resumed session would go on with the model and effort of its last request.
  const setup = (scope) => void scope.on("agent/request", async (_, next) => {
    const { reasoningEffort: _last, ...request } = await next();
    return { ...request, ...model, ...effort && { reasoningEffort: effort } };
  });
  const options = { agentOptions: model, setup };
  const { agent } = turn.session
    ? await ctx.agents.resume({ ...options, resumeSessionId: turn.session })
    : await ctx.agents.create({
      ...options,
      sessionId: "session-" + randomUUID(),
      meta: { cwd: process.cwd() },
    });
  await agent.whenIdle();
  print({ type: "session", id: agent.session.id, cwd: agent.session.header.cwd });
  await read();

  // A session keeps the permissions that it began with, whatever the environment says later.
  ctx.permissionPresets.set(agent.session, turn.permissions);
  ctx.on("approval/request", ({ callId, agent: asker }) => {
    print({ type: "approval", side: asker !== agent, data: { callId } });
    return read();
  });
  ctx.on("session/event", (session, { type, data }) => {
    if (type !== "assistant/chunk") print({ type, data, side: session !== agent.session });
  });
  agent.followup({
    id: randomUUID(),
    role: "user",
    content: [{ type: "text", text: turn.text }],
    source: { kind: "user" },
  });
  await agent.whenIdle();
  await ctx.sessions.flush(agent.session);
  print({ type: "done", window: agent.session.requestContext()?.contextWindow });
}
`;
