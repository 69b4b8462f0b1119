export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const WEEK = 7 * DAY;

/** Wall-clock milliseconds. Unlike a timer, it keeps counting while the machine sleeps. */
export type Clock = () => number;

export const UNITS = [
  { symbol: 'd', word: 'day', size: DAY },
  { symbol: 'h', word: 'hour', size: HOUR },
  { symbol: 'm', word: 'minute', size: MINUTE },
  { symbol: 's', word: 'second', size: SECOND },
] as const;

const exactUnit = (duration: number) => UNITS.find(({ size }) => duration % size === 0) ?? UNITS[3];

export function durationLiteral(duration: number): string {
  const { size, symbol } = exactUnit(duration);
  return `${Math.round(duration / size)}${symbol}`;
}

function inWords(duration: number, { size, word }: (typeof UNITS)[number]): string {
  const count = Math.round(duration / size);
  return `${count} ${word}${count === 1 ? '' : 's'}`;
}

export const exactDuration = (duration: number): string => inWords(duration, exactUnit(duration));

export const roughDuration = (duration: number): string =>
  inWords(duration, UNITS.find(({ size }) => duration >= 2 * size) ?? UNITS[3]);

/** Also true when the clock was set back, which would otherwise freeze a cache. */
export const hasElapsed = (since: number, now: number, duration: number): boolean =>
  now - since >= duration || now < since;

/** A time further ahead than this was written by a wrong clock. */
export const CLOCK_SKEW = 5 * MINUTE;

/** Whether a date with a year of four digits can be made of it. */
export const isTime = (time: number): boolean => time >= 0 && time < Date.UTC(10_000, 0);

export const unlessFuture = (time: number | undefined, now: number): number | undefined =>
  time !== undefined && time <= now + CLOCK_SKEW ? time : undefined;

const twoDigits = (value: number) => String(value).padStart(2, '0');

/** This and the next three are in the machine's own zone: `2026-03-14`. */
export function localDate(time: number): string {
  const date = new Date(time);
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()].map(twoDigits).join('-');
}

export function localZone(time: number): string {
  const east = -new Date(time).getTimezoneOffset();
  const [hours, minutes] = [Math.floor(Math.abs(east) / 60), Math.abs(east) % 60];
  return east ? `UTC${east > 0 ? '+' : '-'}${hours}${minutes ? `:${twoDigits(minutes)}` : ''}` : 'UTC';
}

export function localTime(time: number): string {
  const date = new Date(time);
  return `${localDate(time)} ${twoDigits(date.getHours())}:${twoDigits(date.getMinutes())} ${localZone(time)}`;
}

export const endOfDay = (time: number): number => new Date(time).setHours(24, 0, 0, 0) - 1;

/** The hour matters only for something recent. */
export const sinceWhen = (time: number, now: number): string =>
  now - time < 2 * DAY ? localTime(time) : localDate(time);
