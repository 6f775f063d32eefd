import type { Entry } from "../command.ts";

export const PLUGIN_COMMANDS: readonly Entry[] = [];
