import type { Entry } from "../command.ts";

export const INBOX_COMMANDS: readonly Entry[] = [];
