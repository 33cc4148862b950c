import { isShell } from '../web/html/shell.js';

/** A challenge is small, or else it is nearly all script. */
const MAX_BYTES = 1_000_000;
const MAX_TEXT = 1000;

const ASKS_FOR_SCRIPTS =
  /(enable|turn on|requires?|needs?) javascript|javascript\b.{0,30}\b(required|enabled)|(checking|verif\w+) (that )?your? |just a moment/i;
const PROVES_ITSELF = /document\.cookie\s*=[^=]|\.submit\(/;
const IS_DOWN = /maintenance|unavailable|overloaded/i;

/** Whether an error page is a bot wall that only a script gets past. A notice of downtime may have scripts too. */
export function isScriptWall(bytes: Buffer): boolean {
  const html = bytes.toString('utf8', 0, MAX_BYTES);
  const text = html.replace(/<(script|style)\b[^]*?(<\/\1|$)|<[^<>]*>/gi, ' ').replace(/\s+/g, ' ');
  if (!/<script\b/i.test(html) || text.length > MAX_TEXT) return false;
  const asks = ASKS_FOR_SCRIPTS.test(text);
  const proves = PROVES_ITSELF.test(html);
  return IS_DOWN.test(text) ? asks && proves : asks || proves || isShell(bytes);
}
