// Whole-number arithmetic on the Gregorian calendar. No time zone takes part: a time is seconds from 1970-01-01 00:00.

export const DAY = 86_400;

function daysInMonth(year: number, month: number): number {
  if (month !== 2) return 30 + ((month + (month >> 3)) & 1);
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
}

/** NaN for a date or a time of day that does not exist. A leap second counts as the second before it. */
export function secondsAt(year: number, month: number, day: number, hour = 0, minute = 0, second = 0): number {
  const exists = year >= 1 && month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
  if (!(exists && hour < 24 && minute < 60 && second <= 60)) return Number.NaN;
  // Years start in March here, which puts the leap day last.
  const years = month > 2 ? year : year - 1;
  const leapDays = Math.floor(years / 4) - Math.floor(years / 100) + Math.floor(years / 400);
  const days = 365 * years + leapDays + Math.floor((153 * ((month + 9) % 12) + 2) / 5) + day - 719_469;
  return days * DAY + hour * 3600 + minute * 60 + Math.min(second, 59);
}

/** The first and the last second of the years 1000 to 9999. A timestamp outside them is missing. */
export const TIME_RANGE = [-30_610_224_000, 253_402_300_799] as const;

export function isTime(seconds: number): boolean {
  return seconds >= TIME_RANGE[0] && seconds <= TIME_RANGE[1];
}

/** The months from January of the year 0 to the one that holds `seconds`. */
function monthCount(seconds: number): number {
  const days = Math.floor(seconds / DAY) + 719_468;
  const centuries = Math.floor((4 * days + 3) / 146_097);
  const inCentury = days - Math.floor((146_097 * centuries) / 4);
  const years = Math.floor((4 * inCentury + 3) / 1461);
  const inYear = inCentury - Math.floor((1461 * years) / 4);
  return 12 * (100 * centuries + years) + Math.floor((5 * inYear + 2) / 153) + 2;
}

/** Weekdays run from Monday, 1, to Sunday, 7. */
export const DATE_PARTS = {
  hour: (seconds: number): number => Math.floor(seconds / 3600) - 24 * Math.floor(seconds / DAY),
  weekday: (seconds: number): number => ((Math.floor(seconds / DAY) + 719_162) % 7) + 1,
  month: (seconds: number): number => (monthCount(seconds) % 12) + 1,
  year: (seconds: number): number => Math.floor(monthCount(seconds) / 12),
} as const;

export type DatePart = keyof typeof DATE_PARTS;
