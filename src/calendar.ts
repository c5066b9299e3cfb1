// Whole-number arithmetic on the Gregorian calendar. No time zone takes part: a time is seconds from 1970-01-01 00:00.

export const DAY = 86_400;

export function daysInMonth(year: number, month: number): number {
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
