import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import { presence, rarity } from '../../../text/relevance.ts';
import { readHistory } from '../history/history.ts';
import type { Repository } from '../repository.ts';
import { WordFinder } from '../source/word-finder.ts';

const HOT_FILES = 300;
const SIMILAR_COMMITS = 30;
/** A commit that changes more files is a sweep, and says little about any of them. */
const SWEEP = 30;
/** The age at which a commit adds half as much heat as the newest. */
const HALF_HEAT = 30;

export async function gitActivity(
  repository: Repository,
  { words, ...range }: ParsedArguments<'git_activity'>,
): Promise<ToolResult<'git_activity'>> {
  const commits = (await readHistory(repository, range)).filter(({ changes }) => changes.length <= SWEEP);
  const files = new Map<string, ToolResult<'git_activity'>['files'][number]>();
  for (const { age, changes } of commits) {
    for (const { path } of changes) {
      const file = files.get(path) ?? { path, commits: 0, age, heat: 0 };
      files.set(path, file);
      file.commits++;
      file.heat += HALF_HEAT / (HALF_HEAT + age) / Math.sqrt(changes.length);
    }
  }

  const finder = new WordFinder(words);
  const messages = commits.map((commit) => {
    const text = `${commit.subject}\n${commit.body}`;
    return { ...commit, length: text.length, found: finder.wordsIn(text) };
  });
  const having = words.map(() => 0);
  for (const { found } of messages) for (const word of found) having[word] = (having[word] ?? 0) + 1;
  const meanLength = messages.reduce((sum, { length }) => sum + length, 0) / messages.length;
  const similar = messages.map(({ commit, subject, age, changes, length, found }) => {
    const worth = found.reduce((sum, word) => sum + rarity(having[word] ?? 0, messages.length), 0);
    const score = Number((worth * presence(1, length / meanLength)).toFixed(2));
    return { commit, subject, age, score, files: changes.map(({ path }) => path) };
  });

  return {
    files: [...files.values()]
      .sort((a, b) => b.heat - a.heat)
      .slice(0, HOT_FILES)
      .map((file) => ({ ...file, heat: Number(file.heat.toFixed(3)) })),
    similar: similar
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, SIMILAR_COMMITS),
  };
}
