/** The variables that put lmctl's clock near noon, so that "today" can't end during a test. */
export function atMidday() {
  // The sign in these zones' names is the opposite of their offset's.
  const hours = new Date().getUTCHours() - 12;
  return { TZ: `Etc/GMT${hours < 0 ? "" : "+"}${hours}` };
}
