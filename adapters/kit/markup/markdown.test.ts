import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { expect, test } from 'vitest';
import { type Document, prose } from '../../../schemas/document.ts';
import { renderMarkdown, WORD_JOINER } from './markdown.ts';

const parse = (markdown: string): any =>
  fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
const nodesOf = (node: any): any[] => [node, ...(node.children ?? []).flatMap(nodesOf)];
const textOf = (node: any): string =>
  nodesOf(node)
    .map(({ value = '' }) => value)
    .join('');
const squeezed = (text: string) => text.replaceAll(WORD_JOINER, '').replace(/\s/g, '');
const say = (text: string) => renderMarkdown([{ type: 'paragraph', content: prose(text) }]);

const PIECES = [
  ...'`*_~\\|[]()<>!#@&$%^:;/-+=.{}"1a é'.split(''),
  ...[
    '\n',
    '\r\n',
    '\r',
    '\t',
    '\n\n',
    '    ',
    '\u00a0',
    '\u2028',
    '```',
    '~~~',
    '---',
    '===',
    '1. ',
    '- ',
    '> ',
    '# ',
  ],
  ...[
    '@dana',
    '#12',
    'GH-3',
    'acme/shop#4',
    '!5',
    '~bug',
    '/close',
    '\n/merge',
    ':shipit:',
    '&amp;',
    '&#64;',
    '[^1]',
    '[ ] ',
  ],
  ...[
    'https://a.example/x',
    'www.a.example',
    'a@b.example',
    '![x](y)',
    '[x]: y',
    '<img src=x>',
    '<!-- x -->',
    'snake_case',
  ],
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join(''));
const inline = fc.oneof(
  { weight: 5, arbitrary: fc.record({ type: fc.constantFrom('text', 'strong', 'code'), text }) },
  {
    weight: 1,
    arbitrary: fc.record({
      type: fc.constant('link'),
      text: text.map((each) => `${each}x`),
      url: text.map((each) => `https://ok.example/${each}`),
    }),
  },
);
const content = fc.array(inline, { maxLength: 4 });
const RUNS = { seed: 4, numRuns: 600 };

/** What the parsed line must hold: the same text, its own links, and nothing that a forge would act on. */
function expectLiteral(parsed: any, nodes: any[]) {
  const round = (each: string) => squeezed(each).replaceAll('[', '(').replaceAll(']', ')');
  expect(round(textOf(parsed))).toBe(round(nodes.map((node) => node.text).join('')));
  const inside = (parsed.children ?? []).flatMap(nodesOf);
  for (const { type, value } of inside) {
    expect(['paragraph', 'text', 'strong', 'inlineCode', 'link', 'break']).toContain(type);
    if (type === 'text') expect(value).not.toMatch(/@|[#!~$%&^]\d|GH-\d|~\w|:\/\/|www\.|\B:\w+:/);
  }
  const targets = (all: any[]) =>
    all.filter(({ type }) => type === 'link').map(({ url }) => new URL(url).origin);
  expect(targets(inside)).toEqual(targets(nodes));
}

function parsed(document: Document) {
  const markdown = renderMarkdown(document);
  expect(markdown).not.toMatch(/(^|\n)\/\w|\r/);
  return parse(markdown);
}

test('any paragraph reads back as its own text', () => {
  fc.assert(
    fc.property(content, (nodes: any) =>
      expectLiteral(parsed([{ type: 'paragraph', content: nodes }]), nodes),
    ),
    RUNS,
  );
});

test('any heading, list item and table cell keeps its place and its text', () => {
  const property = fc.property(content, (nodes: any) => {
    const { children } = parsed([
      { type: 'heading', content: nodes },
      { type: 'list', items: [nodes, nodes] },
      { type: 'table', columns: ['a', 'b'], rows: [[nodes, nodes]] },
      { type: 'rule' },
    ]);
    expect(children.map(({ type }: any) => type)).toEqual(['heading', 'list', 'table', 'thematicBreak']);
    const [heading, list, table] = children;
    const places = [heading, ...list.children, ...table.children[1].children];
    expect(places).toHaveLength(5);
    for (const place of places) expectLiteral(place, nodes);
  });
  fc.assert(property, RUNS);
});

test('any code block reads back letter for letter, and ends where it should', () => {
  const property = fc.property(text, text, text, (start, end, language) => {
    const { children } = parsed([
      { type: 'list', items: [prose('before')] },
      { type: 'code', text: start + end, language },
      { type: 'rule' },
    ]);
    const value = (start + end).replace(/\r\n?/g, '\n').replace(/\n$/, '');
    expect(children).toMatchObject([{ type: 'list' }, { type: 'code', value }, { type: 'thematicBreak' }]);
  });
  fc.assert(property, RUNS);
});

test('ordinary text is written as it is, so that it can be searched for', () => {
  const ordinary =
    'test_total_with_tax failed (3 of 40, 7.5%) in src/cart.py:12 at 12:30:45: a < b, "C#" & größe!';
  expect(say(ordinary)).toBe(ordinary);
});

test('a word that a forge would act on is shown as code', () => {
  expect(say('Closes #12, ask @dana (see https://ci.example/1).')).toBe(
    'Closes `#12`, ask `@dana` (see `https://ci.example/1`).',
  );
  expect(say('in __init__.py\n/close')).toBe('in `__init__.py`  \n\\/close');
});

test('strong text stays strong beside code', () => {
  const nodes: any = [
    { type: 'strong', text: 'Failed in ' },
    { type: 'code', text: 'a.js' },
  ];
  expect(renderMarkdown([{ type: 'paragraph', content: nodes }])).toBe('**Failed in** `a.js`');
});

test.each(['javascript:alert(1)', 'data:text/html,x', 'mailto:a@b.example', '/relative'])(
  '%s is not made a link',
  (url) => {
    expect(renderMarkdown([{ type: 'paragraph', content: [{ type: 'link', text: 'here', url }] }])).toBe(
      'here',
    );
  },
);

test.each(['mermaid', 'math', 'suggestion', 'plantuml'])('code is never handed to %s', (language) => {
  expect(renderMarkdown([{ type: 'code', text: 'x', language }])).toBe('```\nx\n```');
});

test('control characters, which GitLab cannot store, are left out', () => {
  expect(say('a\0b\x07c')).toBe('abc');
});
