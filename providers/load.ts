import type { Provider } from "./contract.ts";

type Load = () => Promise<{ default: Provider }>;

/** The built-in providers. Each is evaluated only when a member needs it. */
export const BUILT_IN: ReadonlyMap<string, Load> = new Map<string, Load>([
  ["claude", () => import("./claude.ts")],
  ["codex", () => import("./codex.ts")],
  ["gemini", () => import("./gemini.ts")],
  ["copilot", () => import("./copilot.ts")],
  ["opencode", () => import("./opencode.ts")],
  ["qwen", () => import("./qwen.ts")],
  ["agy", () => import("./agy.ts")],
  ["kimi", () => import("./kimi.ts")],
  ["dsh", () => import("./dsh.ts")],
  ["hermes", () => import("./hermes.ts")],
  ["pi", () => import("./pi.ts")],
  ["lmplayer", () => import("./lmplayer.ts")],
  ["mock", () => import("./mock.ts")],
]);
