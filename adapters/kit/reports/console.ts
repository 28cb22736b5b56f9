const ESC = '\u001b';

/** Jenkins's hidden annotations. They go first, since their own frame is two colour codes. */
const CONSOLE_NOTE = new RegExp(`${ESC}\\[8mha:[^${ESC}]*${ESC}\\[0m`, 'g');
/** XML cannot hold an escape character, so pytest and Surefire spell it out. */
const TERMINAL_CODE = new RegExp(`(?:${ESC}|#x1B|&amp#27;)\\[[\\d;?]*[A-Za-z]`, 'g');

/** What a program printed, as a reader would see it. No line is added or lost. */
export const plainOutput = (text: string): string =>
  text
    .replace(CONSOLE_NOTE, '')
    .replace(TERMINAL_CODE, '')
    .replace(/\r\n|[^\P{Cc}\t\n\r]/gu, (found) => (found === '\r\n' ? '\n' : ''));

/** The last `limit` UTF-16 units, never from the middle of a character. */
export const endOf = (text: string, limit: number): string =>
  text.length <= limit ? text : `…${text.slice(1 - limit).replace(/^[\udc00-\udfff]/, '')}`;
