const LINE_CHARS = 500;

/** Jenkins's hidden console notes, then colours and cursor movements, then any other control character, and colours that were spelt out. */
const INVISIBLE =
  /\p{Cc}\[8mha:[\w+/=]*|\p{Cc}(?<![\t\r])(?:\[[\d;?]{0,40}[A-Za-z]|\([AB])?|\ufeff|(?:\^\[|\ufffd|␛)\[[\d;]{0,40}[mK]/gu;

/** As GitHub Actions, GitLab, TeamCity and Jenkins's Timestamper put it before every line. `gh` adds the job and step. */
const TIMESTAMP =
  /^(?:\[\d{4}-\d\d-\d\dT[\d:.]{8,18}Z\]|(?:[^\t]{1,200}\t[^\t]{1,200}\t)?\d{4}-\d\d-\d\dT[\d:.]{8,18}Z(?: \d\d[OE]\+?)?|\[\d\d:\d\d:\d\d\][ iWEF]:|\d\d:\d\d:\d\d(?:\.\d{3})?(?= ))(?: |$)/;

/** A carriage return starts the line again, as progress bars and section markers use it. */
const lastWritten = (line: string): string => line.split('\r').findLast((part) => part.trim()) ?? '';

/** A line as a terminal would show it, without its timestamp, and without its middle if it is long. */
export function cleanLine(raw: string): string {
  const visible = raw.replace(INVISIBLE, '').trimEnd();
  const text = (visible.includes('\r') ? lastWritten(visible) : visible).replace(TIMESTAMP, '');
  return clipMiddle(text, LINE_CHARS);
}

/** A long line is mostly a command, with the outcome at its very end. */
export function clipMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2) - 2;
  return `${text.slice(0, half)} … ${text.slice(-half)}`.replace(/\p{Cs}/gu, '');
}

const RED = /\[(?:\d{1,2};){0,3}(?:31|41|91)(?:;\d{1,2}){0,3}m/;

export const isRed = (raw: string): boolean => RED.test(raw);

/** The same number for texts that differ only in digits and spacing. */
export function fingerprint(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code > 57 || (code > 32 && code < 48)) hash = (Math.imul(hash, 31) + code) & 0x3fffffff;
  }
  return hash;
}
