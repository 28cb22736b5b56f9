import type { ToolResult } from '../../../schemas/tools/index.ts';
import { folderOf, nameOf, stemOf } from '../../../text/paths.ts';
import { presence, rarity } from '../../../text/relevance.ts';
import { clip, shortCommit } from '../../../text/wording.ts';
import { isPeripheral } from '../file-kinds.ts';
import { mostOf, sumOf } from '../ranking.ts';
import { isTestPath } from '../stack-trace-paths.ts';
import { anyFormOf, partsOf, wordsOf } from '../words.ts';
import { type Passage, type Query, stressOf, type Term } from './query.ts';

/** The age given to a file that has not changed lately. */
const LONG_AGO = 2000;
const LATELY = 20;
const LONGEST_STRETCH = 20;

export interface Evidence {
  query: Query;
  /** The files in the stack traces, innermost first. */
  traced: string[];
  counted: ToolResult<'count_words'>;
  activity: ToolResult<'git_activity'>;
}

type CountedFile = Evidence['counted']['files'][number];

/** A term that a file holds. `worth` is for its rarity, and `match` also for how often the file has it. */
type Hit = Term & { worth: number; match: number; isDeclared: boolean };

/** A file called `utils.py` is not named by the word "utils". */
function timesNamed(path: string, { text, tokens }: Passage): number {
  const name = stemOf(path);
  if (partsOf(name).length > 1)
    return tokens.filter((token) => token.toLowerCase() === name.toLowerCase()).length;
  return /^[A-Z]/.test(name) || text.includes(nameOf(path))
    ? tokens.filter((token) => token === name).length
    : 0;
}

/** Chinese is matched in pairs of characters, but shown as the whole stretch that matched: 优惠券, not 惠券. */
function stretchAround(word: string, hits: Hit[], { title, body }: Query): string {
  const text = `${title.text}\n${body.text}`;
  let start = text.indexOf(word);
  if (start < 0 || !/^\p{Lo}{2}$/u.test(word)) return word;
  const matched = new Set(hits.map(({ shown }) => shown));
  const isMatched = (at: number) => at >= 0 && at + 1 < text.length && matched.has(text.slice(at, at + 2));
  let end = start + 2;
  while (isMatched(start - 1)) start--;
  while (isMatched(end - 1)) end++;
  return clip(text.slice(start, end), LONGEST_STRETCH);
}

function reasonsFor(path: string, hits: Hit[], { query, traced, activity }: Evidence): string[] {
  const best = (chosen: Hit[], mark: string) => {
    const strongest = chosen.toSorted((a, b) => stressOf(b) * b.match - stressOf(a) * a.match).slice(0, 10);
    const shown = new Set(strongest.map(({ shown }) => stretchAround(shown, hits, query)));
    return [...shown]
      .slice(0, 3)
      .map((each) => mark + each + mark)
      .join(', ');
  };
  const names = hits.filter(
    ({ kind, shown }) => kind === 'name' && shown.toLowerCase() !== stemOf(path).toLowerCase(),
  );
  const declared = best(
    names.filter(({ isDeclared }) => isDeclared),
    '`',
  );
  const used = best(
    names.filter(({ isDeclared }) => !isDeclared),
    '`',
  );
  const words = best(
    hits.filter(({ kind }) => kind === 'word'),
    '"',
  );
  const similar = activity.similar.slice(0, 3).find(({ files }) => files.includes(path));
  return [
    timesNamed(path, query.title) + timesNamed(path, query.body) > 0 && 'named in the issue',
    traced.includes(path) && 'in the stack trace',
    declared && `defines ${declared}`,
    used && `uses ${used}`,
    words && `mentions ${words}`,
    similar && `changed for a similar subject in ${shortCommit(similar.commit)}`,
    activity.files.some((file) => file.path === path && file.age < LATELY) && 'changed lately',
  ].filter((reason) => typeof reason === 'string' && reason !== '') as string[];
}

/** The source files that could be meant, each with what speaks for it. */
export function candidatesOf(evidence: Evidence) {
  const { query, traced, counted, activity } = evidence;
  const files = counted.files.filter(({ path }) => !isTestPath(path));
  const terms = query.terms.map((term, word) => ({
    ...term,
    worth: rarity(counted.files_with[word] ?? 0, counted.total_files),
    // A word that names nothing in the code is likely the issue's own prose.
    substance: files.some(({ declares }) => declares.includes(word)) ? 1 : 0.2,
  }));
  const bySearch = new Map(terms.map((term) => [term.search, term]));
  const termsIn = (text: string) => [...new Set(wordsOf(text))].map((word) => bySearch.get(anyFormOf(word)));
  const worthIn = (text: string) => sumOf(termsIn(text), (term) => (term ? stressOf(term) * term.worth : 0));
  const ages = new Map(activity.files.map(({ path, age }) => [path, age]));

  const hitsOf = ({ words, counts, declares, length }: CountedFile) =>
    words.flatMap((word, at) => {
      const term = terms[word];
      const share = presence(counts[at] ?? 0, length / counted.mean_length);
      return term ? { ...term, match: term.worth * share, isDeclared: declares.includes(word) } : [];
    });

  const measured = files.map((file) => {
    const { path } = file;
    const hits = hitsOf(file);
    const matchOf = (kind: Term['kind']) =>
      sumOf(hits, (hit) => (hit.kind === kind ? stressOf(hit) * hit.match : 0));
    const nameTerms = termsIn(stemOf(path));
    const amounts = {
      text: sumOf(hits, (hit) => stressOf(hit) * hit.match * hit.substance),
      names: matchOf('name'),
      phrases: matchOf('phrase'),
      title: sumOf(hits, ({ inTitle, worth }) => (inTitle ? worth : 0)),
      declared: sumOf(hits, ({ isDeclared, worth }) => (isDeclared ? worth : 0)),
      namedInBody: 3 * Math.log2(1 + timesNamed(path, query.body)),
      wordsInName: worthIn(stemOf(path)),
      wordsInFolder: worthIn(folderOf(path)),
      similarCommits: sumOf(activity.similar, ({ files, score }) =>
        files.includes(path) ? score ** 2 / Math.sqrt(files.length) : 0,
      ),
    };
    const facts = {
      namedInTitle: Math.min(1, timesNamed(path, query.title)),
      nameInTitleWords: nameTerms.filter((term) => term?.inTitle).length / (nameTerms.length || 1),
      traced: traced.includes(path) ? 1 / (1 + traced.indexOf(path)) : 0,
      recency: -Math.log(3 + (ages.get(path) ?? LONG_AGO)) / 3,
      size: Math.log(20 + file.length) / 5,
      header: Number(/\.(h|hh|hpp|d\.ts)$/.test(path)),
      peripheral: Number(isPeripheral(path)),
    };
    return { path, hits, amounts, facts };
  });

  // An amount counts as a share of the best file's, unless even that one is slight.
  const scales = new Map<string, number>();
  for (const name of Object.keys(
    measured[0]?.amounts ?? {},
  ) as (keyof (typeof measured)[number]['amounts'])[])
    scales.set(
      name,
      Math.max(
        3,
        mostOf(measured, ({ amounts }) => amounts[name]),
      ),
    );
  return measured.map(({ path, hits, amounts, facts }) => {
    const shares = Object.entries(amounts).map(([name, amount]) => [name, amount / (scales.get(name) ?? 1)]);
    return {
      path,
      signals: { ...(Object.fromEntries(shares) as typeof amounts), ...facts },
      reasons: () => reasonsFor(path, hits, evidence),
      hits,
    };
  });
}
