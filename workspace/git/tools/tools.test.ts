import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { Forbidden, NotFound, Refused } from '../../../schemas/errors.ts';
import { TestRepository } from '../../../test/support/git.ts';
import { scratchDir } from '../../../test/support/scratch.ts';

const numbered = (count, line = (n) => `line ${n}`) =>
  Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join('');

let repo;
let call;
beforeAll(() => {
  repo = new TestRepository(
    {
      message: 'Start\n\nWith a body.',
      files: {
        'src/cart.ts': 'const a = 1;\nconst total = 2;\n',
        'src/old name.ts': numbered(10),
        'docs/说明.md': '\ufeffÜber total\r\n',
        '.env': 'total=hidden-value\n',
        '.env.example': 'total=\n',
        'certs/server.KEY': 'total hidden-value\n',
        'logo.png': Buffer.from([1, 0, 2]),
        'long.py': numbered(6000, (n) => (n % 100 === 1 ? `def f${n}():` : '    pass')),
        '--output=x': 'an odd name\n',
      },
    },
    {
      message: 'Change the total',
      author: 'Grace',
      files: {
        'src/cart.ts': 'const a = 1;\nconst total = 3;\n',
        'src/old name.ts': null,
        'src/new name.ts': numbered(10),
        '.env': 'total=hidden-value-2\n',
      },
    },
  );
  call = repo.hub.call;
});

describe('read_file', () => {
  it('reads a file or a range, at any revision', async () => {
    expect(await call('read_file', { path: 'src\\cart.ts', start_line: 2, end_line: 99 })).toEqual({
      text: 'const total = 3;\n',
      total_lines: 2,
    });
    expect((await call('read_file', { path: './docs/../src/cart.ts', rev: 'main~1' })).text).toContain('= 2');
    expect((await call('read_file', { path: 'docs/说明.md' })).text).toBe('Über total\r\n');
  });

  it('gives an outline of a very long file, and then its ranges', async () => {
    const { text, outline, total_lines } = await call('read_file', { path: 'long.py' });
    expect([text, total_lines, outline.length]).toEqual(['', 6000, 60]);
    expect(outline[1]).toEqual({ line: 101, text: 'def f101():' });
    expect((await call('read_file', { path: 'long.py', start_line: 5901, end_line: 5901 })).text).toBe(
      'def f5901():\n',
    );
    await expect(call('read_file', { path: 'long.py', end_line: 6000 })).rejects.toThrow(
      'at most 5,000 lines',
    );
  });

  it.each([
    '../x',
    'src/../../x',
    '..\\x',
    '/etc/passwd',
    'C:\\x',
    '.env',
    'src/../.env',
    '.env/',
    '.git/config',
    'certs\\server.KEY',
  ])('forbids %s', (path) => expect(call('read_file', { path })).rejects.toThrow(Forbidden));

  it.each([
    '--output=x',
    'HEAD:.env',
    ':/Start',
    'HEAD~1..HEAD',
    'HEAD^{tree}',
    'HEAD@{1}',
    'HEAD\nHEAD',
    'nope',
    'HEAD~9',
  ])('knows no revision %j', (rev) =>
    expect(call('read_file', { path: 'src/cart.ts', rev })).rejects.toThrow(NotFound),
  );

  it('says why it cannot read something', async () => {
    await expect(call('read_file', { path: 'nope' })).rejects.toThrow(NotFound);
    await expect(call('read_file', { path: 'src' })).rejects.toThrow('is a folder');
    await expect(call('read_file', { path: 'logo.png' })).rejects.toThrow('binary');
    await expect(call('read_file', { path: 'a\nHEAD:.env' })).rejects.toThrow(Refused);
    await expect(call('read_file', { path: 'src/cart.ts', start_line: 3 })).rejects.toThrow('only 2 lines');
  });

  it('never follows a symlink', async () => {
    const outside = scratchDir({ 'a.txt': 'outside' });
    const linked = new TestRepository({ files: { '.env': 'hidden-value' } });
    symlinkSync('.env', join(linked.dir, 'settings'));
    symlinkSync(outside, join(linked.dir, 'folder'));
    linked.commit({});
    expect((await linked.hub.call('read_file', { path: 'settings' })).text).toBe('.env');
    await expect(linked.hub.call('read_file', { path: 'folder/a.txt' })).rejects.toThrow(NotFound);
  });

  it('keeps many concurrent reads apart', async () => {
    const paths = Array.from({ length: 90 }, (_, n) => ['long.py', 'nope', 'src/cart.ts'][n % 3]);
    const totals = paths.map((path) =>
      call('read_file', { path }).then(
        ({ total_lines }) => total_lines,
        () => 0,
      ),
    );
    expect(await Promise.all(totals)).toEqual(paths.map((_, n) => [6000, 0, 2][n % 3]));
  });
});

describe('list_dir and search_code', () => {
  it('list what is not denied', async () => {
    expect((await call('list_dir', {})).paths).toEqual([
      '--output=x',
      '.env.example',
      'docs/',
      'logo.png',
      'long.py',
      'src/',
    ]);
    expect(await call('list_dir', { path: 'src/', limit: 1 })).toEqual({
      paths: ['src/cart.ts'],
      truncated: true,
    });
    expect((await call('list_dir', { recursive: true, globs: ['**/*.{md,KEY}'] })).paths).toEqual([
      'docs/说明.md',
    ]);
    await expect(call('list_dir', { path: 'certs' })).rejects.toThrow(NotFound);
    await expect(call('list_dir', { globs: ['*?*?*?*?*?*?*x'] })).rejects.toThrow('wildcards');
  });

  it('search what is not denied, for plain text', async () => {
    const { matches } = await call('search_code', { text: 'total' });
    expect(matches.map(({ path }) => path)).toEqual(['.env.example', 'docs/说明.md', 'src/cart.ts']);
    expect(matches[2]).toEqual({ path: 'src/cart.ts', line: 2, text: 'const total = 3;' });
    expect((await call('search_code', { text: 'üBER', ignore_case: true })).matches).toHaveLength(1);
    expect(await call('search_code', { text: 'pass', limit: 2 })).toMatchObject({
      matches: { length: 2 },
      truncated: true,
    });
    for (const args of [
      { text: 't.tal' },
      { text: '--help' },
      { text: 'hidden' },
      { text: 'total', path: ':(glob)**' },
    ])
      expect((await call('search_code', args)).matches).toEqual([]);
  });
});

describe('git_log', () => {
  it('gives commits with their files, less the denied ones', async () => {
    const { commits } = await call('git_log', {});
    expect(commits[0]).toEqual({
      commit: repo.commits[1],
      author: 'Grace',
      time: '2024-01-01T02:00:00.000Z',
      subject: 'Change the total',
      body: '',
      files: [
        { path: 'src/cart.ts', added: 1, removed: 1 },
        { path: 'src/new name.ts', added: 0, removed: 0 },
      ],
    });
    expect(commits[1]).toMatchObject({ body: 'With a body.', files: { length: 7 } });
  });

  it.each([
    [{ after: 'main^' }, ['Change the total']],
    [{ since: '2024-01-01T01:30:00Z' }, ['Change the total']],
    [{ until: '2024-01-01T01:30:00Z' }, ['Start']],
    [{ paths: ['--output=x'] }, ['Start']],
    [{ paths: ['*.ts'] }, []],
    [{ mentions: ['[none]', 'a body.'] }, ['Start']],
  ])('keeps to %j', async (args, subjects) => {
    expect((await call('git_log', args)).commits.map(({ subject }) => subject)).toEqual(subjects);
  });
});

describe('git_diff', () => {
  it('shows a commit, even the first, and names what it leaves out', async () => {
    const { diff, omitted } = await call('git_diff', {});
    expect(diff).toContain('-const total = 2;\n+const total = 3;\n');
    expect(omitted).toEqual([{ path: '.env', reason: 'secret' }]);
    expect(diff + (await call('git_diff', { rev: 'main^' })).diff).not.toContain('hidden-value');
    expect((await call('git_diff', { reverse: true, paths: ['src/cart.ts'] })).diff).toMatch(
      /^--- a\/.*\+const total = 2/ms,
    );
  });

  it('pages through all that a branch adds, each file once', async () => {
    const big = new TestRepository({ files: { '.env': numbered(20), link: 'a file\n' } });
    const files = Object.fromEntries(
      Array.from({ length: 12 }, (_, n) => [`f${n}`, numbered(9000, (i) => `diff --git ${n} ${i}`)]),
    );
    big.git('checkout', '-qb', 'topic');
    rmSync(join(big.dir, 'link'));
    symlinkSync('f1', join(big.dir, 'link'));
    big.commit({
      files: { ...files, huge: numbered(700_000), '.env': null, 'moved.txt': numbered(21), z: 'last\n' },
    });
    big.git('checkout', '-q', 'main');
    big.commit({ files: { later: 'on main\n' } });

    const pages: any[] = [];
    for (let page: any = 0; page !== undefined; page = pages.at(-1).next_page)
      pages.push(await big.hub.call('git_diff', { rev: 'topic', base: 'main', page }));
    expect(pages.length).toBeGreaterThan(5);
    expect(pages.map(({ diff }) => diff).join('')).toBe(
      `${big.git('diff', 'main...topic', '--', 'f1', 'f0', 'f1?')}\n${big.git('diff', 'main...topic', '--', 'f[2-9]', 'link', 'z')}\n`,
    );
    expect(pages.flatMap(({ omitted }) => omitted)).toEqual([
      { path: 'huge', reason: 'too_large' },
      { path: 'moved.txt', reason: 'denied' },
    ]);
    await expect(big.hub.call('read_file', { path: 'huge', rev: 'topic' })).rejects.toThrow(
      'larger than 5 MB',
    );
  });
});

describe('git_blame', () => {
  it('passes over whitespace and the commits that the repository lists as formatting', async () => {
    const styled = new TestRepository(
      { message: 'Write', files: { 'a.js': 'first("a")\nsecond("b")\n' } },
      { message: 'Edit', author: 'Grace', files: { 'a.js': 'first("a")\nsecond("c")\n' } },
      { message: 'Quotes', files: { 'a.js': "first('a')\nsecond('c')\n" } },
      { message: 'Indent', files: { 'a.js': "  first('a')\n  second('c')\n" } },
    );
    styled.commit({
      files: {
        '.git-blame-ignore-revs': `# style\r\n${styled.commits[2]}\r\n${'f'.repeat(40)}\r\nnonsense\r\n`,
      },
    });
    styled.git('config', 'blame.ignoreRevsFile', '.git-blame-ignore-revs');
    expect((await styled.hub.call('git_blame', { path: 'a.js', start_line: 1, end_line: 9 })).lines).toEqual([
      { line: 1, commit: styled.commits[0], author: 'Ada', subject: 'Write' },
      { line: 2, commit: styled.commits[1], author: 'Grace', subject: 'Edit' },
    ]);
    await expect(call('git_blame', { path: '.env', start_line: 1, end_line: 1 })).rejects.toThrow(Forbidden);
  });
});
