import bytes from 'bytes';
import ms from 'ms';
import { messageOf } from '../../errors.js';

// Parsers for the values of flags. The caller adds the flag's name to what they throw.

export function text(value: string): string {
  if (value.trim() === '') throw new Error('it needs a value');
  return value;
}

export const wholeNumber =
  (least: number, most = Number.MAX_SAFE_INTEGER) =>
  (value: string): number => {
    const number = /^\s*\d+\s*$/.test(value) ? Number(value) : NaN;
    if (number >= least && number <= most) return number;
    const range = most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `${least} or more`;
    throw new Error(`"${value}" is not a whole number, ${range}`);
  };

/** Reads a duration such as `30s`, and gives milliseconds. A bare number means seconds. */
export function duration(value: string): number {
  // `ms` throws on empty text, so it gets "?", which it refuses like any other nonsense.
  const spelled = /\d$/.test(value.trim()) ? `${value.trim()}s` : value.trim() || '?';
  const parsed = ms(spelled as ms.StringValue) as number | undefined;
  if (parsed !== undefined && parsed >= 0) return Math.round(parsed);
  throw new Error(`"${value}" is not a duration, such as 500ms, 30s, 2h or 7d`);
}

export function positiveDuration(value: string): number {
  const parsed = duration(value);
  if (parsed === 0) throw new Error('it must be longer than 0');
  return parsed;
}

export function size(value: string): number {
  // The form is checked first, because `bytes` reads "10 apples" as 10.
  const parsed = /^\d+(\.\d+)? *([kmgt]?b)?$/i.test(value) ? bytes.parse(value) : null;
  if (parsed) return parsed;
  throw new Error(`"${value}" is not a size, such as 500kb or 10mb`);
}

export function pattern(value: string): RegExp {
  try {
    // JavaScript has no way to write a flag into a pattern, so the one of other languages is taken.
    const [, flags, source] = /^(?:\(\?([imsuv]+)\))?(.*)/s.exec(text(value))!;
    return new RegExp(source!, flags);
  } catch (error) {
    // A value that starts with `*` is probably a shell glob, so the hint translates it.
    const asPattern = value
      .replace(/^\*+/, '')
      .replace(/[.+^$(){}|\\]/g, '\\$&')
      .replaceAll('*', '.*')
      .replaceAll('?', '.');
    const hint = value.startsWith('*')
      ? `. It takes a regular expression, such as '${asPattern}$'. To follow all pages and save only some, use --keep`
      : '';
    throw new Error(messageOf(error).replace(/^Invalid/, 'invalid') + hint);
  }
}

/** Reads `Name: value`. The error does not quote the text, since it may be a secret. */
export function header(value: string): [name: string, value: string] {
  const [, name, rest] = /^\s*([^\s:]+)\s*:(.*)$/s.exec(value) ?? [];
  if (name === undefined || rest === undefined) throw new Error('write it as "Name: value"');
  return [name, rest.trim()];
}

/** Reads `NAME=VALUE` or `NAME=env:VAR`. The error does not quote the text, since it may be a secret. */
export function formField(field: string): [name: string, value: string] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(field) ?? [];
  if (name === undefined || value === undefined)
    throw new Error('write it as NAME=VALUE, or NAME=env:VAR');
  return [name, value];
}

/** Reads a list of codes and ranges, such as `403,500-599` or `4xx`. */
export function statusCodes(value: string): number[] {
  return value.split(',').flatMap((part) => {
    const range = part.trim().replace(/^(\d)xx$/i, (_, digit: string) => `${digit}00-${digit}99`);
    const [, first, last = first] = /^([1-9]\d\d)(?:(?:-|\.\.)([1-9]\d\d))?$/.exec(range) ?? [];
    const length = Number(last) - Number(first) + 1;
    if (length > 0) return Array.from({ length }, (_, index) => Number(first) + index);
    throw new Error(`"${part}" is not a status code or a range, such as 403 or 500-599`);
  });
}

/** An ISO 8601 date or time, in the local zone unless it names one; or a duration before now. */
export function moment(value: string): number {
  if (/^[\d.]+ *[a-z]+$/i.test(value)) return Date.now() - duration(value);
  const [, day, time = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/i.exec(value.trim()) ?? [];
  const parsed = Date.parse(`${day}T${time.toUpperCase()}`);
  // Date.parse takes 30 February for a day in March.
  if (!Number.isNaN(parsed) && new Date(`${day}`).toISOString().startsWith(`${day}`)) return parsed;
  throw new Error(`"${value}" is neither a date, such as 2026-03-01, nor a time ago, such as 7d`);
}
