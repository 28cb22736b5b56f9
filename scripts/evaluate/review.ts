import { Command } from 'commander';
import { parsePatch } from 'diff';
import { languageOf } from '../../agents/analysis/review/file-kinds.ts';
import { checkFile, NO_RULES } from '../../agents/analysis/review/index.ts';
import { table } from '../../cli/terminal/output.ts';
import { Git } from '../../workspace/git/git.ts';

const CODE = ['java', 'js', 'jsx', 'mjs', 'cjs', 'ts', 'tsx', 'vue', 'py', 'go'].map(
  (extension) => `*.${extension}`,
);
const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

const command = new Command('npx tsx scripts/evaluate/review.ts')
  .description('Lists what the built-in rules find in merged changes, for a reader to judge each finding')
  .argument('<clones...>', 'git repositories')
  .option(
    '--changes <count>',
    'how many of each one’s latest changes to review, of those that add code',
    Number,
    20,
  )
  .option('--whole', 'review each one’s code as a single change instead')
  .option('--packs <names...>', 'further sets of rules')
  .parse();
const { changes, whole, packs = [] } = command.opts<{ changes: number; whole?: true; packs?: string[] }>();

interface ChangedFile {
  path: string;
  text: string;
  added: number[];
}

/** The files of a change. With that much context, a patch holds the whole file. */
async function filesOf(git: Git, base: string, commit: string): Promise<ChangedFile[]> {
  const diff = await git.text([
    'diff-tree',
    '-p',
    '-M',
    '--unified=1000000',
    base,
    commit,
    '--',
    ...(whole ? CODE : []),
  ]);
  return parsePatch(diff).flatMap(({ newFileName = '', hunks }) => {
    const lines = hunks.flatMap((hunk) => hunk.lines).filter((line) => /^[ +]/.test(line));
    const added = lines.flatMap((line, index) => (line.startsWith('+') ? index + 1 : []));
    const text = `${lines.map((line) => line.slice(1)).join('\n')}\n`;
    return added.length > 0 ? { path: newFileName.replace(/^b\//, ''), text, added } : [];
  });
}

/** A merge counts as one change: all that it brought to the main branch. */
async function* changesOf(git: Git): AsyncGenerator<{ commit: string; files: ChangedFile[] }> {
  if (whole) return yield { commit: 'HEAD', files: await filesOf(git, EMPTY_TREE, 'HEAD') };
  const commits = await git.text([
    'rev-list',
    '--first-parent',
    '--min-parents=1',
    `-${changes * 5}`,
    'HEAD',
    '--',
    ...CODE,
  ]);
  let left = changes;
  for (const commit of commits.split('\n').filter(Boolean)) {
    const files = await filesOf(git, `${commit}^`, commit);
    if (!files.some(({ path }) => languageOf(path))) continue;
    yield { commit: commit.slice(0, 10), files };
    if (--left === 0) return;
  }
}

const rows: string[][] = [];
for (const clone of command.args) {
  const count = { changes: 0, files: 0, lines: 0, unread: 0, alarmed: 0 };
  for await (const { commit, files } of changesOf(new Git(clone, { PATH: process.env.PATH }))) {
    let hasFindings = false;
    for (const file of files) {
      const { findings, unchecked } = checkFile(file, { ...NO_RULES, packs });
      const lines = findings.length > 0 ? file.text.split('\n') : [];
      for (const { rule, line = 1 } of findings)
        console.log(
          `${commit} ${rule} ${file.path}:${line} ${rule?.startsWith('secret') ? '' : lines[line - 1]?.trim().slice(0, 160)}`,
        );
      if (unchecked) console.log(`${commit} unchecked ${file.path} ${unchecked}`);
      hasFindings ||= findings.length > 0;
      count.files++;
      count.lines += file.added.length;
      count.unread += Number(unchecked !== undefined);
    }
    count.changes++;
    count.alarmed += Number(hasFindings);
  }
  rows.push([clone, ...Object.values(count).map(String)]);
}
console.log(
  table(
    ['Project', 'Changes', 'Files', 'Added lines', 'Files not read in full', 'Changes with findings'],
    rows,
  ),
);
