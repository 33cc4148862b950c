import bytes from 'bytes';

export const count = (value: number): string => String(value).replace(/\B(?=(\d{3})+$)/g, ',');

export const plural = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

export const byteSize = (value: number): string =>
  bytes.format(value, { decimalPlaces: 1, unitSeparator: ' ' }) ?? '';

export function timeSpan(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  if (seconds < 172_800) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86_400)} days`;
}
