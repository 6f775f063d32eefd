/**
 * When a usage limit lifts, in ms since 1970, if its message says. CLIs print a delay ("try again
 * in 2h 5m") or a time ("resets 9pm (Asia/Tokyo)", "on 2027-02-01 at 00:00 UTC"), which is local if
 * it names no zone. One that has only just passed gives a minute from now, since the vendor's clock
 * may be behind.
 */
export function resetTime(message: string, now: Date = new Date()): number | undefined {
  for (const lead of message.matchAll(LEAD)) {
    const rest = message.slice(lead.index + lead[0].length);
    try {
      const time = afterDelay(rest.toLowerCase(), now) ?? atClockTime(rest, now);
      if (time !== undefined) return time;
    } catch (thrown) {
      // The month or the zone isn't known. With no time lmctl keeps trying, which beats a wrong one.
      if (!(thrown instanceof RangeError)) throw thrown;
    }
  }
}

const LEAD =
  /\b(?:resets?|try again|retry|wait|regain access)(?: (?:in|after|at|on))? (?:~|about )?/gi;
const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const UNITS: Record<string, number> = { d: DAY, h: 60 * MINUTE, m: MINUTE, s: 1000 };
const DELAY =
  /(\d+(?:\.\d+)?) ?(ms|d|h|m|s)(?:ays?|ours?|rs?|in(?:ute)?s?|ec(?:ond)?s?)?(?![a-z]),? ?(?:and )?/gy;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const ISO_DATE = /^(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)(?:T|,? (?:at )?)?/;
const NAMED_DATE =
  /^(?<month>[a-z]{3})[a-z]* (?<day>\d{1,2})(?:st|nd|rd|th)?\b,? ?(?:(?<year>\d{4}),? ?)?(?:at )?/i;
const CLOCK =
  /^(?<hour>\d{1,2})(?=:\d\d|\s?[ap]m)(?::(?<minute>\d\d))?(?::(?<second>\d\d)(?:\.\d+)?)?(?:\s?(?<half>[ap])m)?/i;
const ZONE =
  /^\s?\(?(?:(?:UTC|GMT)?(?<sign>[+-])(?<hours>\d\d?):?(?<minutes>\d\d)?|(?<name>[A-Z]\w+(?:\/[\w+-]+)+|UTC|Z|[A-Z]{1,4}T))\b/;
/** The short names that the time zone database lacks, but for those with several meanings. */
const ZONE_NAMES: Partial<Record<string, string>> = {
  Z: "UTC",
  ...{ PT: "America/Los_Angeles", MT: "America/Denver", CT: "America/Chicago" },
  ...{ ET: "America/New_York", PST: "-08:00", PDT: "-07:00", MDT: "-06:00", CDT: "-05:00" },
  ...{ EDT: "-04:00", CEST: "+02:00", JST: "+09:00", KST: "+09:00" },
};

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
  const date = ISO_DATE.exec(text) ?? NAMED_DATE.exec(text);
  const afterDate = text.slice(date?.[0].length);
  const clock = CLOCK.exec(afterDate);
  if (!date && !clock) return undefined;
  const zone = zoneAtStartOf(afterDate.slice(clock?.[0].length));
  const today = Temporal.Instant.fromEpochMilliseconds(now.getTime()).toZonedDateTimeISO(zone);
  const { year, month = "", day } = date?.groups ?? {};
  const { hour = 0, minute = 0, second, half } = clock?.groups ?? {};
  const time = {
    hour: half ? Number(hour) % 12 + (half.toLowerCase() === "p" ? 12 : 0) : Number(hour),
    minute: Number(minute),
    second: Number(second ?? 0),
  };
  const candidates = [-1, 0, 1].map((step) => {
    const plainDate = date
      ? new Temporal.PlainDate(
        year ? Number(year) : today.year + step,
        Number(month) || MONTHS.indexOf(month.toLowerCase()) + 1,
        1,
      ).with({ day: Number(day) })
      : today.toPlainDate().add({ days: step });
    const moment = plainDate.toZonedDateTime({ timeZone: zone, plainTime: time });
    // If the seconds were cut off, only the end of that minute is sure to be past the limit.
    return moment.epochMilliseconds + (second ? 0 : MINUTE);
  });
  const earliest = now.getTime() - (date ? DATE_JUST_PASSED_MS : JUST_PASSED_MS);
  const reset = candidates.find((candidate) => candidate >= earliest) ?? earliest;
  return reset > now.getTime() ? reset : now.getTime() + MINUTE;
}

/** The zone that a text begins with, or else the local one. */
function zoneAtStartOf(text: string): string {
  const { sign, hours, minutes = "00", name } = ZONE.exec(text)?.groups ?? {};
  if (sign) return `${sign}${hours.padStart(2, "0")}:${minutes}`;
  return name ? ZONE_NAMES[name] ?? name : Temporal.Now.timeZoneId();
}
