import { messageOf } from '../../../schemas/errors.ts';
import type { ToolArguments } from '../../../schemas/tools/index.ts';
import { type Commit, repositoryTools } from '../../../schemas/tools/repository.ts';
import { oneLine } from '../../../text/wording.ts';
import type { Toolbox } from '../../pipeline/runs/tools/toolbox.ts';
import type { Setup } from '../../policy/setup.ts';
import { issueKeysIn } from '../../store/index/refs.ts';
import type { Subject } from '../../store/journal/subject.ts';

const TIMEOUT_MS = 20_000;
const MOST_ISSUES = 5;

/** What a commit's message names. */
export function namedBy({ subject, body }: Commit) {
  const message = `${subject}\n${body}`;
  return {
    traces: [...message.matchAll(/\[MCP: ?([0-9a-f]{32})\]/g)].flatMap(([, trace]) => trace ?? []),
    issues: issueKeysIn(message).slice(0, MOST_ISSUES),
    /** As a forge writes it when it squashes a pull request. */
    pullRequest: /\(#(\d{1,9})\)$/.exec(subject)?.[1],
  };
}

/** One chain's questions to the repositories. A chain is still worth having when they go unanswered. */
export class Commits {
  readonly #signal = AbortSignal.timeout(TIMEOUT_MS);
  readonly #answers = new Map<string, Promise<Commit[] | undefined>>();

  constructor(
    private readonly parts: { setup: Setup; toolbox: Toolbox },
    private readonly notes: Set<string>,
  ) {}

  async one(subject: Subject, commit: string): Promise<Commit[]> {
    // For a merge, the log gives the newest commit behind it, which is not the one asked for.
    const log = await this.log(subject, { rev: commit, limit: 1 });
    return log?.filter((found) => found.commit.startsWith(commit)) ?? [];
  }

  async isAncestor(subject: Subject, commit: string, of: string): Promise<boolean> {
    return (await this.log(subject, { rev: commit, after: of, limit: 1 }))?.length === 0;
  }

  log({ event }: Pick<Subject, 'event'>, args: ToolArguments<'git_log'>): Promise<Commit[] | undefined> {
    const key = JSON.stringify([event.project, args]);
    const answer = this.#answers.get(key) ?? this.#ask(event, args);
    this.#answers.set(key, answer);
    return answer;
  }

  async #ask(event: Subject['event'], args: object): Promise<Commit[] | undefined> {
    const { setup, toolbox } = this.parts;
    const project = setup.project(event.project);
    if (!project?.repo) return undefined;
    try {
      const answer = await toolbox.call('git_log', args, { event, project, signal: this.#signal });
      return repositoryTools.git_log.output.parse(answer).commits;
    } catch (error) {
      this.notes.add(
        `Some commit messages of ${project.name} could not be read: ${oneLine(setup.redact(messageOf(error)))}`,
      );
      return undefined;
    }
  }
}
