import type { Entry } from "../command.ts";

export const FLOW_COMMANDS: readonly Entry[] = [];
