const rowOf = (cells: string[]): string =>
  `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;

/** Nothing, if there are no rows. */
export const table = (headings: string[], rows: string[][]): string[] =>
  rows.length > 0
    ? [[rowOf(headings), `|${'---|'.repeat(headings.length)}`, ...rows.map(rowOf)].join('\n')]
    : [];

export const page = (title: string, source: string, blocks: string[]): string =>
  `${[`# ${title}`, `<!-- Generated from ${source} by "npm run schemas". -->`, ...blocks].join('\n\n')}\n`;
