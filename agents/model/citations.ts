import type { Hub } from '../kit/agent.ts';
import { checkPlace, firstProblem } from './grounding.ts';

/** A model's own words, and the file that a bare "line 12" in them would mean. */
export interface Prose {
  text: string;
  file?: string | null;
}

const FILE = String.raw`(?<![\w./@-])[\w./@-]{1,200}\.[a-z]\w{0,9}`;
const LINES = String.raw`(?<line>\d+)(?:(?:-|–| to | and )(?<end>\d+))?`;
const CITATION = new RegExp(
  String.raw`(?:(?<before>${FILE})(?::|#L|\W{1,3}(?:at |on )?lines? )|\blines? )${LINES}(?: (?:of|in) \W?(?<after>${FILE}))?`,
  'gi',
);

/** Holds the lines that prose names, as `a.ts:12` or "line 12 of a.ts", to the repository. A quotation of `evidence` may stand. */
export function checkCitations(hub: Hub<'read_file'>, prose: Prose[], evidence: string) {
  const citations = prose.flatMap(({ text, file }) =>
    [...text.matchAll(CITATION)].map(({ 0: words, groups = {} }) => ({
      words,
      isQuoted:
        groups.before !== undefined &&
        evidence
          .split(words)
          .slice(1)
          .some((rest) => !/^\d/.test(rest)),
      file: groups.before ?? groups.after ?? file,
      line: Number(groups.line),
      end_line: Number(groups.end ?? groups.line),
    })),
  );
  return firstProblem(citations, async ({ words, isQuoted, file, ...lines }) => {
    if (isQuoted) return undefined;
    const problem = file ? await checkPlace(hub, { file, ...lines }) : 'it names no file';
    return problem && `"${words}": ${problem}. Cite a line as PATH:LINE, from the repository's root`;
  });
}
