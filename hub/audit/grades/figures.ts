import { LRUCache } from 'lru-cache';
import type { Figure } from '../../../schemas/api/accuracy.ts';
import { ofKind } from '../../../schemas/records.ts';
import { sumsBy } from '../../../text/accuracy.ts';
import type { Setup } from '../../policy/setup.ts';
import type { AnswerFilter, AnswerGroup } from '../../store/index/answers.ts';
import type { Index } from '../../store/index/index.ts';
import { verdictOf } from '../../store/journal/grades.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { unlessDamaged } from '../../store/test-history/reader.ts';

interface Parts {
  setup: Setup;
  index: Index;
  journal: Journal;
}

/** How many reports are tried for a verdict's word, in case some are damaged. */
const SAMPLES = 5;

/** A renamed project's answers count under its present name. */
export const presentName = ({ setup }: Pick<Parts, 'setup'>, project: string | null): string | undefined =>
  project === null ? undefined : (setup.project(project)?.name ?? project);

/** Counts the right, wrong and unknown answers. */
export class Figures {
  /** The index has only the verdicts' hashes, so each word is read from one report that has it. */
  readonly #words = new LRUCache<string, string>({ max: 10_000 });

  constructor(private readonly parts: Parts) {}

  async of(filter: AnswerFilter): Promise<Figure[]> {
    const figures: Figure[] = [];
    for (const { grade, count, ...group } of this.parts.index.answers.count(filter)) {
      const verdict = this.#words.get(group.verdict) ?? (await this.#readWord(group)) ?? 'unreadable';
      const project = presentName(this.parts, group.project);
      figures.push({ agent: group.agent, verdict, project, right: 0, wrong: 0, unknown: 0, [grade]: count });
    }
    return sumsBy(figures, ['agent', 'verdict', 'project']);
  }

  async #readWord({ project, ...group }: AnswerGroup): Promise<string | undefined> {
    const { index, journal } = this.parts;
    for (const { trace, route } of index.answers.find({ ...group, projects: [project], since: 0 }, SAMPLES)) {
      const records = (await unlessDamaged(journal.read(trace, ['report']))) ?? [];
      const report = ofKind(records, 'report').find((each) => each.route === route)?.report;
      if (!report) continue;
      this.#words.set(group.verdict, verdictOf(report));
      return verdictOf(report);
    }
    return undefined;
  }
}
