import { describe, expect, test } from 'vitest';
import { NotFound, Unavailable } from '../../../schemas/errors.ts';
import { eventWith, replyWith } from '../../../test/support/forge.ts';
import { STAND_IN_FORGES } from '../../../test/support/stand-in-forges.ts';

const patchOf = (...lines: string[]) =>
  [`@@ -1,1 +1,${lines.length + 1} @@`, ' start();', ...lines.map((line) => `+${line}`)].join('\n');
const at = (line: number, message: string, more = {}) => ({ file: 'cart.js', line, message, ...more });

describe.each(STAND_IN_FORGES)('on %s', (name, start) => {
  async function setUp() {
    const scene = await start();
    const comments = scene.code.comments.pull_request;
    const review = (findings: any[], commit = scene.pull.commits.at(-1)) =>
      comments.annotate(
        scene.thread,
        replyWith({ title: 'Review', findings }, eventWith({ commit }, 'review_code')),
      );
    const push = (...lines: string[]) => {
      scene.pull.commits.push(String(scene.pull.commits.length + 1).repeat(40));
      scene.pull.files['cart.js'] = patchOf(...lines);
    };
    const noted = () => scene.pull.notes.map(({ body }: any) => body.split('\n')[2]);
    return { ...scene, comments, review, push, noted };
  }

  test('our comment is found on any page, after a restart, and a copy of it is not', async () => {
    const { comments, thread, pull, repository, reconnect } = await setUp();
    for (let count = 0; count < 65; count++) pull.comments.push(repository.text('dana', 'Looks good'));
    const posted = await comments.create(thread, replyWith({ title: 'Ours' }));
    pull.comments.push(repository.text('mallory', pull.comments.at(-1).body));
    expect(await reconnect().comments.pull_request.find(thread)).toEqual([posted]);
  });

  test('when the forge cannot say who we are, a copy is still told from ours', async () => {
    const { comments, thread, pull, repository, reconnect, forge } = await setUp();
    const posted = await comments.create(thread, replyWith({ title: 'Ours' }));
    pull.comments.push(repository.text('mallory', pull.comments[0].body));
    forge.fault = ({ path }: any) => (path.endsWith('/user') ? '502-before-storing' : undefined);
    expect(await reconnect().comments.pull_request.find(thread)).toEqual([posted]);
  });

  test("quoted text can neither forge another agent's marker nor run a quick action", async () => {
    const { comments, thread, pull } = await setUp();
    const other = { ...thread, marker: 'b'.repeat(32) };
    const forged = `<!-- signalbox:${other.marker} -->\n/close\n\`\`\`\n/merge`;
    await comments.create(
      thread,
      replyWith({ title: forged, summary: forged, evidence: [{ title: 'Log', code: forged }] }),
    );
    expect(await comments.find(other)).toEqual([]);
    expect(pull.comments[0].body.match(/<!-- signalbox/g)).toHaveLength(1);
  });

  test('a comment is edited in place, and known to be gone once deleted', async () => {
    const { comments, thread, pull } = await setUp();
    const posted = await comments.create(thread, replyWith({ title: 'Red' }));
    await comments.update(thread, posted, replyWith({ title: 'Green' }));
    expect(pull.comments).toMatchObject([{ body: expect.stringContaining('Green') }]);
    await comments.remove(thread, posted);
    await expect(comments.update(thread, posted, replyWith({ title: 'Gone' }))).rejects.toThrow(NotFound);
  });

  test('a report of 400 failures is cut to fit, however much escaping adds', async () => {
    const { comments, thread, pull } = await setUp();
    const findings = Array.from({ length: 400 }, (_, index) => ({
      message: `test_${index} ${'@a b '.repeat(80)}`,
    }));
    await comments.create(thread, replyWith({ title: '400 tests failed', findings }));
    expect(pull.comments[0].body.length).toBeLessThanOrEqual(65_536);
    expect(pull.comments[0].body).toMatch(/400 tests failed[\s\S]*test_0 /);
  });

  test('a rate limit is a temporary failure that says how long to wait', async () => {
    const { comments, thread, forge } = await setUp();
    forge.fault = () => 'rate-limited';
    const error = await comments.find(thread).catch((each: any) => each);
    expect(error).toBeInstanceOf(Unavailable);
    expect(error.retryAfterMs).toBe(1000);
  });

  test('findings land on added and unchanged lines of file 320, and those off the diff are left out', async () => {
    const { review, push, pull, comments, thread } = await setUp();
    for (let count = 0; count < 320; count++) pull.files[`other-${count}.js`] = patchOf('x');
    push('a();');
    await review([
      at(90, 'Off'),
      at(1, 'Unchanged'),
      at(2, 'Added'),
      at(2, 'Elsewhere', { file: 'gone.js' }),
    ]);
    expect(pull.notes.map(({ line }: any) => line)).toEqual([1, 2]);
    expect(await comments.find(thread)).toEqual([]);
  });

  test('a suggestion is offered only on exactly the lines that it replaces', async () => {
    const { review, push, pull } = await setUp();
    push('a();', 'b();', 'c();');
    const suggestion = { type: 'inline_snippet', content: 'both("```");\n' };
    await review([at(2, 'Join', { end_line: 3, suggestion }), at(4, 'Too far', { end_line: 9, suggestion })]);
    const info = name === 'GitHub' ? 'suggestion' : 'suggestion:-0+1';
    expect(pull.notes[0]).toMatchObject(name === 'GitHub' ? { startLine: 2, line: 3 } : { line: 2 });
    expect(pull.notes[0].body).toContain(`\`\`\`\`${info}\nboth("\`\`\`");\n\`\`\`\``);
    expect(pull.notes[1].body).not.toContain('suggestion');
  });

  test('a finding does not come back when its line moves, its line is edited or its message is reworded', async () => {
    const { review, push, noted } = await setUp();
    push('a();', 'b();', 'c();');
    await review([at(2, 'Moves'), at(3, 'Is edited'), at(4, 'Is reworded')]);
    push('added();', 'a();', 'b(2);', 'c();');
    const again = [
      at(2, 'New'),
      at(3, 'New, on an old line'),
      at(3, 'Moves'),
      at(4, 'Is edited'),
      at(5, 'In other words'),
    ];
    await review(again);
    await review(again);
    expect(noted()).toEqual(['Moves', 'Is edited', 'Is reworded', 'New', 'New, on an old line']);
  });

  test('a second case of one fault gets its own note', async () => {
    const { review, push, pull } = await setUp();
    push('a();', 'debugger;');
    await review([at(3, 'Left in')]);
    push('log();', 'a();', 'debugger;');
    await review([at(2, 'Left in'), at(4, 'Left in')]);
    expect(pull.notes.map(({ line }: any) => line)).toEqual([3, 2]);
  });

  test('of many findings the 20 gravest are posted, and a repeat adds none', async () => {
    const { review, push, noted } = await setUp();
    const lines = Array.from({ length: 50 }, (_, index) => `step${index}();`);
    push(...lines);
    const findings = [
      ...lines.map((line, index) => at(index + 2, line)),
      at(51, 'Grave', { severity: 'error' }),
    ];
    await review(findings);
    await review(findings);
    expect(noted()).toHaveLength(20);
    expect(noted()[0]).toBe('**error** Grave');
  });

  test('an anchor that the forge refuses sinks no other', async () => {
    const { review, push, noted, forge, pull } = await setUp();
    push('a();', 'b();');
    forge.fault = ({ method }: any) => {
      if (method === 'POST') pull.files['cart.js'] = patchOf('a();');
    };
    await review([at(1, 'First'), at(3, 'Refused'), at(2, 'Last')]);
    expect(noted()).toEqual(['First', 'Last']);
  });

  test('an anchor that makes the forge answer 500 sinks neither the others nor the delivery', async () => {
    const { review, push, noted, repository } = await setUp();
    push('a();', 'b();');
    const store = repository.text.bind(repository);
    repository.text = (author: string, body: string) => {
      if (body.includes('Crashes')) throw new Error('Internal Server Error');
      return store(author, body);
    };
    await review([at(1, 'First'), at(3, 'Crashes'), at(2, 'Last')]);
    expect(noted()).toEqual(['First', 'Last']);
  });

  test('findings on an older commit are not put on the lines of a newer one', async () => {
    const { review, push, pull } = await setUp();
    push('a();');
    await review([at(2, 'Stale')], pull.commits[0]);
    expect(pull.notes).toEqual([]);
  });

  // GitLab keeps nothing of a note that was deleted.
  if (name === 'GitLab') return;
  test('a note that was deleted stays away', async () => {
    const { review, push, pull } = await setUp();
    push('a();');
    await review([at(2, 'Dismissed')]);
    expect(pull.notes.splice(0)).toHaveLength(1);
    push('b();', 'a();');
    await review([at(3, 'Dismissed')]);
    expect(pull.notes).toEqual([]);
  });
});
