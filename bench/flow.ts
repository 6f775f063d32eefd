import { Sandbox } from "../tests/support/sandbox.ts";

/** Seconds for each op: a row is a stage, and a column an agent. Each stage has one long op. */
const LENGTHS = [
  [2.4, 0.3, 0.9, 0.5, 0.2],
  [0.4, 0.2, 0.6, 2.6, 0.7],
  [0.3, 2.8, 0.2, 0.4, 1.1],
  [0.9, 0.3, 0.5, 0.2, 2.5],
];

/** A 20-op plan on `mock`, from the start of lmctl to its exit, against its critical path. */
export async function flowRatio(): Promise<{ measuredMs: number; baselineMs: number }> {
  const ends = new Map<string, number>();
  const ops = LENGTHS.flatMap((stage, row) =>
    stage.map((seconds, column) => {
      // After its agent's last op and its neighbour's, so the graph is all that orders them.
      const before = row === 0 ? [] : [column, (column + 1) % stage.length];
      const [id, after] = [`o${row}-${column}`, before.map((other) => `o${row - 1}-${other}`)];
      ends.set(id, Math.max(0, ...after.map((other) => ends.get(other) ?? 0)) + seconds);
      return { id, agent: `a${column}`, task: `!sleep ${seconds}\n!say done`, after };
    })
  );
  const agents = LENGTHS[0].map((_, column) => ({ id: `a${column}` }));
  await using box = new Sandbox();
  box.write("plan.json", JSON.stringify({ task: "Benchmark", agents, ops }));
  // Creating the store happens once in its life, and not for each flow.
  await box.ok(["team", "list"]);
  const began = performance.now();
  await box.ok(["flow", "mock", "--plan", "plan.json"]);
  return { measuredMs: performance.now() - began, baselineMs: Math.max(...ends.values()) * 1000 };
}
