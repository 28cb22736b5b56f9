import { styleText } from 'node:util';
import { inColumns } from '../../text/wording.ts';

type Style = Parameters<typeof styleText>[0];

const hasColour = process.stdout.isTTY && process.stdout.hasColors();

export const paint = (style: Style, text: string): string => (hasColour ? styleText(style, text) : text);

/** Keeps text from a payload from moving the cursor or recolouring the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '');

/** With `--json`, the data and nothing else; otherwise what `forPeople` makes of it. */
export function print<Data>(
  options: { json?: boolean },
  data: Data,
  forPeople: (data: Data) => string,
): void {
  process.stdout.write(`${options.json ? JSON.stringify(data) : forPeople(data)}\n`);
}

/** Aligned columns. The last one is left as long as it is. */
export function table(header: string[], rows: string[][]): string {
  const cells = [header, ...rows].map((row) => row.map((cell) => printable(cell).replace(/\s+/g, ' ')));
  const lines = inColumns(cells);
  return [paint('bold', lines[0] ?? ''), ...lines.slice(1)].join('\n');
}

export const shortTime = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 19)}Z`;
