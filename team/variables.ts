/** The variable that holds a turn's address and token. Some CLIs strip names with TOKEN in them. */
export const TURN_VARIABLE = "LMCTL_TURN";

/** Holds the LMCTL_HOME of the lmctl that started a check, a set-up or the notifier. */
export const SHELL_HOME_VARIABLE = "LMCTL_SHELL_HOME";

/** The launcher sets it to "yes" or "no": whether a pipe or a file with content is lmctl's stdin. */
export const HAS_INPUT_VARIABLE = "LMCTL_HAS_INPUT";
