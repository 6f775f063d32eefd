/** Holds the command of a check, a set-up or the notifier. What runs there isn't the operator. */
export const SHELL_VARIABLE = "LMCTL_SHELL_COMMAND";
