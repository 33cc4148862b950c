/** Prints a finding, and makes the exit code 1 if it misses its target. */
export function judge(isMet: boolean, finding: string, details: string[] = []): void {
  console.log([`${isMet ? 'met ' : 'MISS'}  ${finding}`, ...details.slice(0, 20)].join('\n      '));
  if (!isMet) process.exitCode = 1;
}
