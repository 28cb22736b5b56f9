import { readFileSync } from 'node:fs';
import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { TestRepository } from '../../test/support/git.ts';
import { modelSaying, repositoryAnswers, toolHub } from '../../test/support/tool-hub.ts';
import { filesIn } from './diff.ts';
import review from './index.ts';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const RULE_PATH = '.signalbox/rules/mapper.yml';
const MAPPER_RULE = readFileSync(
  new URL('../../examples/rules/controller-calls-mapper.yml', import.meta.url),
  'utf8',
);

const controller = (body: string, annotation = '@RestController') => `package shop;

${annotation}
class OrderController {
  private OrderMapper orders;
  private ObjectMapper objectMapper;
  private OrderService service;

  Order old() { return orders.find(1); }
${body}
}
`;

async function reviewOf(main: any, change: any): Promise<any> {
  const repo = new TestRepository({ files: { README: '', ...main } });
  const commit = repo.pullRequest(1, { files: change });
  const event: any = { refs: { commit, pull_request: { number: 1, target_branch: 'main' } } };
  return review.run(event, toolHub(repositoryAnswers(repo.hub, commit)));
}
const reviewDiff = async (diff: string, answers = {}): Promise<any> =>
  review.run({ refs: {}, diff } as any, toolHub(answers));
const places = ({ findings }: any) =>
  findings.map(({ rule, file, line }: any) => [rule, file, line].join(' ').trim());

describe('the review agent', () => {
  it('looks at changed lines only, and is silent about a clean change', async () => {
    const old = `debugger;\nconst token = '${TOKEN}';\n`;
    const report = await reviewOf(
      { 'a.js': old, 'gone.js': old },
      { 'a.js': `${old}run();\n`, 'gone.js': null },
    );
    expect(report).toMatchObject({
      title: 'Nothing found in 1 changed file',
      all_clear: true,
      findings: [],
      evidence: [
        {
          title: 'Checked',
          items: [/^Secrets.* 1 file$/, /for JavaScript/].map((text) => expect.stringMatching(text)),
        },
      ],
    });
  });

  it('finds a key that replaces another, and a token in a file that no agent may read', async () => {
    const key = (letter: string) =>
      `-----BEGIN ${'PRIVATE'} KEY-----\n${`${letter.repeat(64)}\n`.repeat(3)}-----END PRIVATE KEY-----\n`;
    const report = await reviewOf(
      { 'key.txt': key('A'), 'old.txt': key('C'), 'a.env': `OLD=${TOKEN}\n` },
      {
        'key.txt': key('B'),
        'old.txt': `${key('C')}\n\n`,
        'a.env': null,
        'a.txt': `OLD=${TOKEN}\n`,
        '.env': `\nB=${TOKEN.replace('a', 'b')}`,
      },
    );
    expect(places(report)).toEqual([
      'secret .env 2',
      'secret a.txt 1',
      'secret key.txt 2',
      'secret-file .env',
    ]);
  });

  it('takes no text that is written like a mask for a secret', async () => {
    const report = await reviewOf(
      {},
      { 'a.js': "log({ token: '[REDACTED:token]' });\n", '.env': 'A=[REDACTED:aws-key]' },
    );
    expect(places(report)).toEqual(['secret-file .env']);
  });

  it('takes no line for new because its ending or its file’s name has changed', async () => {
    const code = 'debugger;\n'.repeat(9);
    const report = await reviewOf(
      { 'a.js': code, 'b.js': `run();\n${code}` },
      { 'a.js': code.replaceAll('\n', '\r\n'), 'b.js': null, 'c d.js': `run();\n${code}debugger;\n` },
    );
    expect(places(report)).toEqual(['debugger c d.js 11']);
  });

  it('searches the added lines of a file that is too large to be given whole', async () => {
    const rows = 'some,rather,ordinary,row\n'.repeat(50_000);
    const report = await reviewOf(
      { 'a.csv': rows },
      { 'a.csv': `${rows}${TOKEN}\n`, 'b.csv': rows.replaceAll(',', ';'.repeat(30)) },
    );
    expect(places(report)).toEqual(['secret a.csv 50001']);
    expect(report.evidence[0].items).toEqual(['`b.csv`: too large']);
  });

  it('lists what a change silences, and takes no silence without a reason or for another rule', async () => {
    const code = `run('${TOKEN}'); // signalbox-ignore[secret] revoked in March
/* signalbox-ignore[other, secret]: from the vendor's manual */
run('${TOKEN}');
run('${TOKEN}'); /* signalbox-ignore[secret] */
run('${TOKEN}'); // signalbox-ignore[debugger] wrong rule
run(); // signalbox-ignore[secret] for this line only
run('${TOKEN}');
`;
    const report = await reviewOf({}, { 'a.js': code });
    expect(places(report)).toEqual(['secret a.js 4', 'secret a.js 5', 'secret a.js 7']);
    expect(report.findings[0].message).toContain('give a reason');
    expect(report.evidence[0].items).toEqual([
      '`a.js:1`, the error `secret`: revoked in March',
      "`a.js:3`, the error `secret`: from the vendor's manual",
    ]);
  });

  it('reports a leaked secret without repeating it, the worst first', async () => {
    const report = await reviewOf({}, { 'a.js': 'debugger;\n', 'déjà vu.js': `\r\nlogin('${TOKEN}');\r\n` });
    expect(places(report)).toEqual(['secret déjà vu.js 2', 'debugger a.js 1']);
    expect(report).toMatchObject({
      title: '1 error, 1 warning in 2 changed files',
      all_clear: false,
    });
    expect(JSON.stringify(report)).not.toContain(TOKEN);
  });

  it('warns of an added .env, but not of a removed one', async () => {
    expect(places(await reviewOf({ 'old.pem': 'x' }, { '.env': 'A=1', 'old.pem': null }))).toEqual([
      'secret-file .env',
    ]);
  });

  it('passes over made-up passwords', async () => {
    const line = `password = "${'hunter2'.repeat(2)}"\n`;
    const url = (host: string) => `url: postgres://shop:${'pw'.repeat(4)}@${host}:5432/shop\n`;
    const change = {
      'tests/test_a.py': line,
      'README.md': line,
      'a.py': line,
      'a.yml': url('db') + url('localhost') + url('db.acme.io'),
    };
    expect(places(await reviewOf({}, change))).toEqual(['secret a.py 1', 'secret a.yml 3']);
  });

  it('calls a token in product code an error, whatever else its line says', async () => {
    const line = `get('https://api.example.com', '${TOKEN}'); // fake\n`;
    expect((await reviewOf({}, { 'a.js': line, 'tests/a.js': line })).findings).toMatchObject([
      { file: 'a.js', severity: 'error' },
      { file: 'tests/a.js', severity: 'warning' },
    ]);
  });

  it('never suggests a line that holds a mask', async () => {
    const { findings } = await reviewOf({}, { 'a.js': `get('${TOKEN}', { rejectUnauthorized: false });\n` });
    expect(findings.map(({ suggestion }: any) => suggestion)).toEqual([undefined, undefined]);
  });

  it('reads every page of a large change, and keeps its report short', async () => {
    const filler = 'const someRatherLongName = compute(firstArgument, secondArgument);\n'.repeat(999);
    const change = Object.fromEntries(
      Array.from({ length: 25 }, (_, index) => [`f${index}.js`, `${filler}debugger;\n`]),
    );
    const report = await reviewOf({}, change);
    expect(report.title).toBe('25 warnings in 25 changed files');
    expect(report.findings).toHaveLength(20);
    expect(report.evidence[0].items[0]).toMatch(/^5 more findings/);
  });

  it('reviews an editor’s diff with no repository', async () => {
    const diff = createTwoFilesPatch('a/a.test.ts', 'b/a.test.ts', "\n  it('a');\n", "\n  it.only('a');\n");
    for (const saved of [diff, `\ufeff${diff.replaceAll('\n', '\r\n')}`]) {
      expect((await reviewDiff(saved)).findings).toMatchObject([
        {
          file: 'a.test.ts',
          line: 2,
          severity: 'error',
          suggestion: { type: 'inline_snippet', content: "  it('a');" },
        },
      ]);
    }
  });

  it.each(['hello', '--- a/a\n+++ b/a\n@@ -1,3 +1,9 @@\n+a\n'])(
    'never calls the unreadable %j clean',
    async (diff) => {
      expect(await reviewDiff(diff)).toMatchObject({
        verdict: 'unknown',
        all_clear: false,
        summary: expect.stringContaining('unified diff'),
      });
    },
  );

  it('adds a model’s remarks on changed lines only, and starts no public comment for them', async () => {
    const diff = createTwoFilesPatch('a/a.js', 'b/a.js', 'old();\n', 'old();\nif (a = b) go();\n');
    const model = (line: number) =>
      modelSaying({ remarks: [{ file: 'a.js', line, message: 'This assigns.' }] });
    expect(await reviewDiff(diff, model(1))).toMatchObject({ all_clear: true, findings: [] });
    expect(await reviewDiff(diff, model(2))).toMatchObject({
      all_clear: false,
      findings: [{ line: 2, origin: 'model' }],
    });
    const inPublic: any = { diff, refs: { pull_request: { number: 1 } } };
    expect(await review.run(inPublic, toolHub(model(2)))).toMatchObject({
      title: 'Nothing found in 1 changed file; not all was checked',
      all_clear: true,
    });
  });

  it('numbers added lines as the new file does', () => {
    const lines = fc.array(
      fc.constantFrom('a', 'b', '', '+', '-- a/x', '++ b/x', '@@ -1 +1 @@', '\\', 'diff --git a/x b/x'),
    );
    fc.assert(
      fc.property(lines, lines, fc.nat(2), (before, after, context) => {
        const diff = createTwoFilesPatch('a/f', 'b/f', before.join('\n'), after.join('\n'), '', '', {
          context,
        });
        return filesIn(diff).every(({ added }) => added.every(({ line, text }) => after[line - 1] === text));
      }),
      { seed: 1 },
    );
  });
});

describe('the team’s own rules', () => {
  const calls = `  Order a() { return orders.find(2); }
  Order b() { return this.orders.find(3); }
  String c() { return objectMapper.write(service.find(4)); } // orders.find(5)`;

  it('find a controller’s new calls of a mapper, though the change deletes the rule', async () => {
    const report = await reviewOf(
      { [RULE_PATH]: MAPPER_RULE, 'C.java': controller('') },
      {
        [RULE_PATH]: null,
        'C.java': controller(calls),
        'S.java': controller(calls, '@Service').replaceAll('Order', 'Stock'),
      },
    );
    expect(places(report)).toEqual([
      'controller-calls-mapper C.java 10',
      'controller-calls-mapper C.java 11',
    ]);
    expect(report.findings[0].message).toMatch(
      /^A controller must not call the mapper `orders` directly\. Go through/,
    );
  });

  it('apply to an editor’s diff', async () => {
    const repo = new TestRepository({ files: { [RULE_PATH]: MAPPER_RULE, 'C.java': controller('') } });
    const diff = createTwoFilesPatch('a/C.java', 'b/C.java', controller(''), controller(calls));
    expect(places(await reviewDiff(diff, repositoryAnswers(repo.hub)))).toHaveLength(2);
  });

  it('suggest their fix as whole lines, in the files that they name', async () => {
    const rule =
      'id: log\nlanguage: TypeScript\nfiles: [src/**]\nignores: ["**/cli.ts"]\nrule: { pattern: "console.log($$$ALL)" }\nfix: logger.info($$$ALL)\n';
    const code = "// 😀 é\nif ('😀é') console.log('ü', 2); // why\n";
    const { findings } = await reviewOf(
      { [RULE_PATH]: rule },
      { 'src/a.ts': code, 'src/cli.ts': code, 'b.ts': code },
    );
    expect(findings).toMatchObject([
      { file: 'src/a.ts', suggestion: { line: 2, content: "if ('😀é') logger.info('ü', 2); // why" } },
    ]);
  });

  it('say so if their files match nothing', async () => {
    const rule = (files: string) =>
      `id: "${files}"\nlanguage: js\nfiles: ["${files}"]\nrule: { kind: regex }\n`;
    const rules = ['src', '/src/**', 'src/**', './src/*.js', '**/*.+(js|ts)'].map(rule).join('---\n');
    const { findings } = await reviewOf({ [RULE_PATH]: rules, 'src/a.js': '' }, { README: 'Hello' });
    expect(findings.map(({ file, message }: any) => `${file} ${message.split('`')[1]}`)).toEqual([
      `${RULE_PATH} src`,
      `${RULE_PATH} /src/**`,
    ]);
  });

  it('apply to more files than a run has calls', async () => {
    const files = (more: string) =>
      Object.fromEntries(Array.from({ length: 510 }, (_, at) => [`${at}.css`, `a${at} {}\n${more}`]));
    const rule = 'id: x\nlanguage: css\nrule: { kind: important }\n';
    const report = await reviewOf({ ...files(''), [RULE_PATH]: rule }, files('b { top: 0 !important }\n'));
    expect(report.title).toBe('510 warnings in 510 changed files');
  });

  it('are reported when broken, while the others still run', async () => {
    const broken = [
      'a: [',
      'id: x\nlanguage: java',
      'id: x\nlanguage: cobol\nrule: { kind: a }',
      'id: x\nlanguage: go\nrule: { kind: nonsense }',
      'id: x\nlanguage: go\nrule: { matches: a }\nutils: { a: { matches: a } }',
      `id: x\nlanguage: java\nfiles: ['${'*a'.repeat(30)}']\nrule: { kind: identifier }`,
    ];
    const files = Object.fromEntries(broken.map((text, index) => [`.signalbox/rules/${index}.yaml`, text]));
    const report = await reviewOf(
      { ...files, [RULE_PATH]: `\ufeff${MAPPER_RULE.replaceAll('\n', '\r\n')}` },
      { 'C.java': controller('') },
    );
    expect(report.findings.map(({ message }: any) => message)).toEqual(
      [/must not call/, /line 1/, /rule/, /cobol/, /nonsense/, /cyclic/i, /wildcards/].map((cause) =>
        expect.stringMatching(cause),
      ),
    );
  });
});

describe('files that are not UTF-8', () => {
  const utf16 = (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');

  it('in UTF-16, sources and rules give the same findings', async () => {
    const reviewIn = (save: any) =>
      reviewOf(
        { [RULE_PATH]: save(MAPPER_RULE), 'A.java': save(controller('')) },
        {
          'A.java': save(controller('  Order get() { return orders.find(2); }')),
          'push 订单.ps1': save(`# Push\n$token = "${TOKEN}"\n`),
          'logo.png': Buffer.from([0xff, 0xfe, 0, 0, 1]),
        },
      );
    const [plain, wide] = [await reviewIn(String), await reviewIn(utf16)];
    expect(places(wide)).toHaveLength(2);
    expect([wide.title, places(wide)]).toEqual([plain.title, places(plain)]);
  });

  it('what cannot be read is named', async () => {
    const report = await reviewOf(
      {},
      { 'a.js': Buffer.from('// größer', 'latin1'), 'b.ps1': utf16('exit').subarray(2) },
    );
    expect(report.title).toContain('not all was checked');
    expect(report.all_clear).toBe(false);
    expect(report.evidence[0].items).toEqual([
      expect.stringMatching(/b\.ps1.*as text/),
      expect.stringMatching(/a\.js.*not UTF-8/),
    ]);
  });
});
