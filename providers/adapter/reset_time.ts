/**
 * When a usage limit lifts, in ms since 1970, if its message says. CLIs print a delay ("try again
 * in 2h 5m") or a local time ("resets 9pm", "try again at Dec 29th, 2026 7:09 AM").
 */
export function resetTime(message: string, now: Date = new Date()): number | undefined {
  for (const lead of message.matchAll(/\b(?:resets?|try again|retry)(?: (?:in|after|at|on))? /gi)) {
    const rest = message.slice(lead.index + lead[0].length);
    const time = afterDelay(rest, now) ?? atLocalTime(rest, now);
    if (time !== undefined) return time;
  }
}

const MINUTE = 60_000;
const UNITS: Record<string, number> = { d: 1440 * MINUTE, h: 60 * MINUTE, m: MINUTE, s: 1000 };
const DELAY =
  /(\d+(?:\.\d+)?) ?(ms|d|h|m|s)(?:ays?|ours?|in(?:ute)?s?|ec(?:ond)?s?)?(?![a-z]),? ?/gy;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const CLOCK = /^(?:([a-z]{3}) (\d+)[a-z]*,? (?:(\d{4}),? )?(?:at )?)?(\d+)(?::(\d\d))? ?([ap])m/;

function afterDelay(text: string, now: Date): number | undefined {
  const parts = [...text.matchAll(DELAY)];
  if (parts.length === 0) return undefined;
  const delay = parts.reduce((sum, [, count, unit]) => sum + Number(count) * (UNITS[unit] ?? 1), 0);
  return now.getTime() + Math.ceil(delay);
}

function atLocalTime(text: string, now: Date): number | undefined {
  const match = CLOCK.exec(text.toLowerCase());
  if (!match) return undefined;
  const [, month, day, year, hour, minute = "0", half] = match;
  if (month && !MONTHS.includes(month)) return undefined;
  const time = new Date(now);
  if (month) {
    time.setFullYear(Number(year ?? now.getFullYear()), MONTHS.indexOf(month), Number(day));
  }
  // The seconds were cut off, so only the end of that minute is sure to be past the limit.
  time.setHours(Number(hour) % 12 + (half === "p" ? 12 : 0), Number(minute) + 1, 0, 0);
  if (time < now && !month) time.setDate(time.getDate() + 1);
  else if (time < now && !year) time.setFullYear(time.getFullYear() + 1);
  return time.getTime();
}
