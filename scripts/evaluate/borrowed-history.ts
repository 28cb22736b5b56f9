import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Git } from '../../workspace/git/git.ts';

const CONFIG = {
  'user.name': 'Evaluation',
  'user.email': 'evaluation@example.com',
  'apply.whitespace': 'nowarn',
};

/** Makes an empty folder a repository that borrows a project's objects, to write another history of it in. */
export async function borrow(clone: string, scratch: string) {
  const gitDir = (await new Git(clone).text(['rev-parse', '--absolute-git-dir'])).trim();
  const git = new Git(scratch);
  async function run(args: string[], input?: string | Buffer, date = '') {
    const env = { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    return (await git.text(args, { input, config: CONFIG, env })).trim();
  }
  await run(['init', '--quiet', '--bare', '--template=']);
  writeFileSync(join(scratch, 'objects/info/alternates'), join(gitDir, 'objects'));

  return {
    run,
    diff: (commit: string, paths: string[]) =>
      buffer(git.stream(['diff-tree', '-p', `${commit}^`, commit, '--', '-', ...paths])),
    /** A new commit with the date of a real one, and by default its message. */
    async commitLike(real: string, parent: string, tree: string, message?: string) {
      const [date, ...lines] = (await run(['log', '-1', '--format=%cI%n%B', real])).split('\n');
      return run(['commit-tree', tree, '-p', parent], message ?? lines.join('\n'), date);
    },
  };
}
