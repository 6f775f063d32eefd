/** Holds the LMCTL_HOME of the lmctl that started a check, a set-up or the notifier. */
export const SHELL_HOME_VARIABLE = "LMCTL_SHELL_HOME";
