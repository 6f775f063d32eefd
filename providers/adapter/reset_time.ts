/**
 * When a usage limit lifts, in ms since 1970, if its message says. CLIs print a delay ("try again
 * in 2h 5m") or a local time ("resets 9pm", "try again at Dec 29th, 2026 7:09 AM"). A time that has
 * only just passed gives a minute from now, since the vendor's clock may be behind.
 */
export function resetTime(message: string, now: Date = new Date()): number | undefined {
  for (const lead of message.matchAll(LEAD)) {
    const rest = message.slice(lead.index + lead[0].length).toLowerCase();
    const time = afterDelay(rest, now) ?? atClockTime(rest, now);
    if (time !== undefined) return time;
  }
}

const LEAD = /\b(?:resets?|try again|retry|wait)(?: (?:in|after|at|on))? (?:~|about )?/gi;
const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const UNITS: Record<string, number> = { d: DAY, h: 60 * MINUTE, m: MINUTE, s: 1000 };
const DELAY =
  /(\d+(?:\.\d+)?) ?(ms|d|h|m|s)(?:ays?|ours?|rs?|in(?:ute)?s?|ec(?:ond)?s?)?(?![a-z]),? ?(?:and )?/gy;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DATE = /^([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?\b,? ?(?:(\d{4}),? ?)?(?:at )?/;
const CLOCK = /^(\d{1,2})(?::(\d\d))?\s?([ap])m/;

/** A time of day that is further back than this is tomorrow's. */
const JUST_PASSED_MS = 60 * MINUTE;
/** A date that is further back than this is next year's. */
const DATE_JUST_PASSED_MS = 180 * DAY;

function afterDelay(text: string, now: Date): number | undefined {
  const parts = [...text.matchAll(DELAY)];
  if (parts.length === 0) return undefined;
  const delay = parts.reduce((sum, [, count, unit]) => sum + Number(count) * (UNITS[unit] ?? 1), 0);
  return now.getTime() + Math.ceil(delay);
}

function atClockTime(text: string, now: Date): number | undefined {
  const [date = "", month, day, year] = DATE.exec(text) ?? [];
  const [clock, hour = "12", minute = "0", half] = CLOCK.exec(text.slice(date.length)) ?? [];
  if (month ? !MONTHS.includes(month) : !clock) return undefined;
  const hours = Number(hour) % 12 + (half === "p" ? 12 : 0);
  // The seconds were cut off, so only the end of that minute is sure to be past the limit.
  const on = (year: number, month: number, day: number): number =>
    new Date(year, month, day, hours, Number(minute) + 1).getTime();
  const candidates = [-1, 0, 1].map((step) =>
    month
      ? on(year ? Number(year) : now.getFullYear() + step, MONTHS.indexOf(month), Number(day))
      : on(now.getFullYear(), now.getMonth(), now.getDate() + step)
  );
  const earliest = now.getTime() - (month ? DATE_JUST_PASSED_MS : JUST_PASSED_MS);
  const time = candidates.find((candidate) => candidate >= earliest) ?? earliest;
  return time > now.getTime() ? time : now.getTime() + MINUTE;
}
