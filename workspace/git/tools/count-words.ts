import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import { extensionOf } from '../../../text/paths.ts';
import { presence, rarity } from '../../../text/relevance.ts';
import { cleanPath } from '../paths.ts';
import type { Repository } from '../repository.ts';
import { sectionsOf } from '../source/sections.ts';
import { APART, WordFinder } from '../source/word-finder.ts';

const READERS = 64;
/** A word in the path counts as this many in the text. */
const PATH_BOOST = 5;
const TYPE = /^[a-z \t]{0,60}\b(?:class|interface|struct|enum|trait|type) ([A-Z]\w*)\b(?!;)/gm;

interface Counted {
  path: string;
  id: string;
  length: number;
  words: number[];
  counts: number[];
}

function declaredIn(text: string): string {
  const types = [...text.matchAll(TYPE)].map(([, name = '']) => name);
  return [...types, ...sectionsOf(text.split('\n')).map(({ name }) => name)].join(APART);
}

export async function countWords(
  repository: Repository,
  { words, rev, extensions, include, limit }: ParsedArguments<'count_words'>,
): Promise<ToolResult<'count_words'>> {
  const included = new Set(include.map(cleanPath));
  const unread = (await repository.files(await repository.resolve(rev))).filter(
    ({ path }) => included.has(path) || extensions.includes(extensionOf(path)),
  );

  const finder = new WordFinder(words);
  const filesWith = words.map(() => 0);
  const tally = new Uint32Array(words.length);
  const counted: Counted[] = [];
  function count(path: string, id: string, text: string): void {
    const found: number[] = [];
    const add = (amount: number) => (word: number) => {
      if (tally[word] === 0) found.push(word);
      tally[word] = (tally[word] ?? 0) + amount;
    };
    const length = finder.scan(text, add(1));
    finder.scan(path, add(PATH_BOOST));
    counted.push({ path, id, length, words: found, counts: found.map((word) => tally[word] ?? 0) });
    for (const word of found) filesWith[word] = (filesWith[word] ?? 0) + 1;
    tally.fill(0);
  }
  await Promise.all(
    Array.from({ length: READERS }, async () => {
      for (let file = unread.pop(); file; file = unread.pop()) {
        repository.signal?.throwIfAborted();
        const text = await repository.source(file.id);
        if (text !== undefined) count(file.path, file.id, text);
      }
    }),
  );

  const meanLength = counted.reduce((sum, { length }) => sum + length, 0) / counted.length || 1;
  const worth = filesWith.map((having) => rarity(having, counted.length));
  const scoreOf = ({ words, counts, length }: Counted) =>
    words.reduce(
      (sum, word, at) => sum + (worth[word] ?? 0) * presence(counts[at] ?? 0, length / meanLength),
      0,
    );
  const best = counted
    .map((file) => ({ file, score: scoreOf(file) }))
    .sort((a, b) => b.score - a.score || (a.file.path < b.file.path ? -1 : 1))
    .filter(({ file, score }, place) => (score > 0 && place < limit) || included.has(file.path));

  const files = best.map(async ({ file: { id, ...file } }) => ({
    ...file,
    declares: finder.wordsIn(declaredIn((await repository.source(id)) ?? '')),
  }));
  return {
    total_files: counted.length,
    mean_length: Math.round(meanLength),
    files_with: filesWith,
    files: await Promise.all(files),
  };
}
