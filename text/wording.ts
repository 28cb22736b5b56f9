/** Shortens text to at most `limit` UTF-16 units, never through the middle of a character. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

const COLOUR_CODE = /\p{Cc}(?<!\s)\[[\d;]{0,40}m/gu;

export const oneLine = (text: string, limit = 200): string =>
  clip(text.replace(COLOUR_CODE, '').replace(/\s+/g, ' ').trim(), limit);

export const counted = (count: number, singular: string, plural = `${singular}s`): string =>
  `${count.toLocaleString('en')} ${count === 1 ? singular : plural}`;

export const shortCommit = (commit: string): string => commit.slice(0, 7);

/** Either may be shortened. */
export const isSameCommit = (a: string | undefined, b: string | undefined): boolean =>
  !!a && !!b && (a.startsWith(b) || b.startsWith(a));

/** A line for each row, with the columns padded to their widest cell. */
export function inColumns(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** As "a, b and c". */
export const listed = (names: Iterable<string>): string => new Intl.ListFormat('en-GB').format(names);
