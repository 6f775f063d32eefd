/** The variable that holds a turn's address and token. Some CLIs strip names with TOKEN in them. */
export const TURN_VARIABLE = "LMCTL_TURN";
