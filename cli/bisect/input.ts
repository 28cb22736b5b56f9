import { Range } from '../../agents/analysis/bisect/range.ts';
import { messageOf, NotFound, UsageError } from '../../schemas/errors.ts';
import { counted } from '../../text/wording.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { gitParents } from '../../workspace/git/tools/parents.ts';
import { openBuildOutput } from '../explain/input.ts';

const MOST_COMMITS = 10_000;
const FAILURE_KEPT = 100_000;

export async function readRange(
  repository: Repository,
  names: { good: string; bad: string },
): Promise<Range> {
  const resolve = (name: string) =>
    repository.resolve(name).catch((error: unknown) => {
      throw error instanceof NotFound ? new UsageError(error.message) : error;
    });
  const [good, bad] = [await resolve(names.good), await resolve(names.bad)];
  const { commits } = await gitParents(repository, { rev: bad, after: good, limit: MOST_COMMITS + 1 });
  if (commits.length === 0)
    throw new UsageError(
      `${names.bad} has no commit that ${names.good} lacks. Are --good and --bad swapped?`,
    );
  if (commits.length > MOST_COMMITS)
    throw new UsageError(`The range has over ${counted(MOST_COMMITS, 'commit')}. Give a later --good.`);
  if (!(await repository.git.text(['merge-base', good, bad], { alsoFine: 1 })))
    throw new UsageError(`${names.good} and ${names.bad} share no history. Is the clone shallow?`);
  return new Range(good, commits);
}

/** The failures of a test report, or the end of any other text. */
export async function readFailureFile(file: string): Promise<string> {
  try {
    const input = await openBuildOutput(file);
    if ('report' in input) {
      const lines = input.report.failures.map(
        ({ class_name, name, message = '', details = '' }) => `${class_name} ${name}\n${message}\n${details}`,
      );
      return lines.join('\n');
    }
    let text = '';
    for await (const chunk of input.log) text = (text + chunk).slice(-FAILURE_KEPT);
    return text;
  } catch (error) {
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`);
  }
}
