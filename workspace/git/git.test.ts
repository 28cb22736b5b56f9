import { expect, test } from 'vitest';
import { Unavailable } from '../../schemas/errors.ts';
import { scratchDir } from '../../test/support/scratch.ts';
import { Git, GitFailure } from './git.ts';

test('a git that is killed has not said no', async () => {
  const run = (script: string) =>
    new Git(scratchDir()).text(['it'], { config: { 'alias.it': `!${script}` } });

  await expect(run('kill -KILL $PPID')).rejects.toThrow(Unavailable);
  await expect(run('exit 1')).rejects.toThrow(GitFailure);
});
