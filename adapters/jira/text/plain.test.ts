import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RichText } from '../issue.ts';

test.each([
  [
    'h2. Acceptance criteria\r\n* one\r\n** nested\r\n# first\r\n- dash',
    '# Acceptance criteria\n- one\n  - nested\n1. first\n- dash',
  ],
  ['*Steps:*\n\u00a0# Open _the cart_', 'Steps:\n1. Open the cart'],
  ['{{order_total}} and {{{}__init__{}}}', '`order_total` and `__init__`'],
  [
    'snake_case_name, __init__.py, a * b * c, src/*/x/*.ts',
    'snake_case_name, __init__.py, a * b * c, src/*/x/*.ts',
  ],
  [
    'See [the log|https://ci.example/1] or [https://a.example], items[0]',
    'See the log (https://ci.example/1) or https://a.example, items[0]',
  ],
  ['[~accountid:5b1] saw !cart.png|width=3! Wow! Yes!', '(someone) saw (image: cart.png) Wow! Yes!'],
  ['{panel:title=A}{color:red}Red{color}{panel}', '# A\nRed\n----'],
  ['{info:icon=false|title=A}\n* one\n{code}x{code}\n{info}\nRest', '# A\n- one\n```\nx\n```\n----\nRest'],
  ['{panel:bgColor=#fff}\nPlain\n{panel}\n{expand:More}a{expand}', 'Plain\n\n# More\na\n----'],
  [
    '## Markdown\n- one\n  - nested\n### More\n# first\n## second',
    '# Markdown\n- one\n  - nested\n# More\n1. first\n  1. second',
  ],
  ['It fails: {code:java}\n# *a* [0]\n{code} Why?', 'It fails:\n```java\n# *a* [0]\n```\nWhy?'],
  ['{noformat}\n{code} ```', '````\n{code} ```\n````'],
  ['```sh\n# pasted\n```', '```sh\n# pasted\n```'],
  [null, ''],
  [42, ''],
])('reads the description %j', (markup, plain) => expect(RichText.parse(markup)).toBe(plain));

test('reads ADF, also where it holds kinds of node that are new', () => {
  const node = (type: string, ...content: object[]) => ({ type, content });
  const text = (text: string, ...marks: object[]) => ({ type: 'text', text, marks });
  const item = (...content: object[]) => node('listItem', ...content);
  const document = node(
    'doc',
    node('heading', text('Steps')),
    node(
      'orderedList',
      item(
        node('paragraph', text('Call '), text('total()', { type: 'code' })),
        node('bulletList', item(text('twice'))),
      ),
    ),
    { ...node('codeBlock', text('a\nb')), attrs: { language: 'go' } },
    node(
      'novelty',
      node(
        'paragraph',
        text('log', { type: 'link', attrs: { href: 'https://a.example' } }),
        { type: 'hardBreak' },
        { type: 'emoji', attrs: { text: '🙂' } },
      ),
    ),
  );

  expect(RichText.parse(document)).toBe(
    '# Steps\n\n1. Call `total()`\n  - twice\n\n```go\na\nb\n```\n\nlog (https://a.example)\n🙂',
  );
});

test('keeps the titles, tasks and table heads of ADF', () => {
  const node = (type: string, ...content: object[]) => ({ type, content });
  const text = (text: string) => ({ type: 'text', text });
  const document = node(
    'doc',
    { ...node('expand', node('taskList', node('taskItem', text('one')))), attrs: { title: 'Criteria' } },
    node(
      'table',
      node('tableRow', node('tableHeader', text('a'))),
      node('tableRow', node('tableCell', text('b'))),
    ),
  );

  expect(RichText.parse(document)).toBe('# Criteria\n- [ ] one\n----\n\n||a||\n|b|');
});

test('code comes through whatever it holds', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[a*_#[\]{}|!\\\n ]*$/), (code) => {
      expect(RichText.parse(`{noformat}\na${code}a\n{noformat}`)).toBe(`\`\`\`\na${code}a\n\`\`\``);
    }),
    { seed: 1 },
  );
});

test.each(['[', '{{', '{code:', '{panel:', '*a ', '_a ', '!a', '[a|http:', '{{\\', ' '])(
  'a megabyte of %j is read to its end',
  (piece) => {
    expect(RichText.parse(`${piece.repeat(1_000_000 / piece.length)}\nend`)).toMatch(/end$/);
  },
);
