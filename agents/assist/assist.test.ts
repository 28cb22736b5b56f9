import { expect, test } from 'vitest';
import { Refused } from '../../schemas/errors.ts';
import { testAgent } from '../kit/index.ts';
import assist from './index.ts';

const FILE = '\ufeffconst a = 1;\r\nconst b = 2;\r\nconst c = 3;\r\n';

/** The model gives these answers in turn. */
async function ask(request: any, ...answers: object[]) {
  const asked: any[] = [];
  const report = await testAgent(
    assist,
    { request: { file: 'a.js', ...request } },
    {
      read_file({ path }) {
        if (!['a.js', 'a.test.js'].includes(path)) throw new Refused('there is no such file');
        return { text: FILE, total_lines: 3 };
      },
      model({ messages }) {
        const text = JSON.stringify({ explanation: 'Because', ...answers[asked.push(messages) - 1] });
        return { text, tool_calls: [], duration_ms: 1, usage: { input_tokens: 1, output_tokens: 1 } };
      },
    },
  );
  return {
    ...report,
    task: asked[0]?.[0].content,
    evidence: asked[0] && JSON.parse(asked[0][1].content).evidence,
  };
}

test("a suggestion replaces just the selected lines of the buffer, with the file's own line breaks", async () => {
  const selection = { start_line: 2, end_line: 3 };
  const report = await ask(
    { task: 'optimize_code', content: FILE.replace('2', '7'), selection },
    { code: 'x;\ny;\n' },
  );
  expect(report.evidence).toMatchObject({ before: 'const a = 1;', target: 'const b = 7;\nconst c = 3;' });
  expect(report.suggestions).toEqual([
    { type: 'inline_snippet', file: 'a.js', line: 2, end_line: 3, content: 'x;\r\ny;', origin: 'model' },
  ]);
});

test("with no buffer the repository's file is used, and a cursor must lie in it", async () => {
  const report = await ask({ task: 'generate_code', cursor: { line: 2 } }, { code: 'x;' });
  expect(report).toMatchObject({
    evidence: { target: 'const b = 2;' },
    suggestions: [{ line: 2, end_line: 2 }],
  });
  expect((await ask({ task: 'generate_code', cursor: { line: 9 } })).title).toContain(
    'a.js has only 3 lines',
  );
});

test.each([
  ['tidy', /^Only tidy/],
  ['simplify', /^Simplify/],
  [undefined, /^Make the code in `target` faster or simpler with the same behaviour, heeding/],
  ['rewrite', /^Rewrite/],
])('the latitude %s decides what the model is asked to do', async (latitude, task) => {
  expect((await ask({ task: 'optimize_code', latitude }, { code: 'x;' })).task).toMatch(task);
});

test.each(['a.test.js', '../out.js', '/tmp/x.js', '.git/hooks/pre-commit'])(
  'a test is never suggested as %s',
  async (file) => {
    const report = await ask(
      { task: 'generate_test' },
      { code: 't();', file },
      { code: 't();', file: 'b.test.js' },
    );
    expect(report.suggestions).toMatchObject([{ type: 'full_file', file: 'b.test.js' }]);
  },
);

test('code that would overwrite a secret with its mask, or that changes nothing, is no suggestion', async () => {
  const masked = { code: "key = '[REDACTED:password]'" };
  expect(await ask({ task: 'optimize_code' }, masked, masked)).toMatchObject({
    verdict: 'unknown',
    suggestions: [],
  });
  expect(await ask({ task: 'optimize_code', content: 'x;\n' }, { code: 'x;' })).toMatchObject({
    verdict: 'unchanged',
  });
});
