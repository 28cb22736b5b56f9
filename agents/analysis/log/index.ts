import { Excerpt } from './excerpt.ts';
import { withoutNoise } from './noise.ts';
import { type Quote, quoteFrom } from './passage.ts';
import { bestRows, type RankedRow, scoreRows } from './rank.ts';
import { type Row, rowsOf } from './rows.ts';
import { findTrouble, type Trouble } from './trouble.ts';
import { WEIGHTS } from './weights.ts';

export interface Explanation extends Quote {
  /** At most 30 lines that say why the build failed, in the log's order. */
  lines: RankedRow[];
  /** Set when the machinery failed rather than the code, so that a plain re-run would likely pass. */
  trouble?: Trouble;
}

type Chunks = Iterable<string> | AsyncIterable<string>;

export async function readRows(chunks: Chunks): Promise<Row[]> {
  const excerpt = new Excerpt();
  for await (const chunk of chunks) excerpt.add(chunk);
  return rowsOf(withoutNoise(excerpt.finish()));
}

export function explainRows(rows: Row[], weights = WEIGHTS): Explanation {
  const trouble = findTrouble(rows);
  const scored = scoreRows(rows, weights);
  const quote = quoteFrom(scored, trouble);
  return { ...quote, lines: bestRows(scored, quote.passage), trouble };
}

/** Reads a failed build's console log, of any size, in one pass and in bounded memory. */
export const explainLog = async (chunks: Chunks): Promise<Explanation> => explainRows(await readRows(chunks));
