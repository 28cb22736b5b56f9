import fc from 'fast-check';
import scaffold from '../../agents/scaffold/index.ts';
import { languageOf } from '../../agents/scaffold/languages/index.ts';
import { sourcePath } from '../../agents/scaffold/layout.ts';
import { topicOf } from '../../agents/scaffold/names.ts';
import type { TestRepository } from './git.ts';
import { repositoryAnswers, toolHub } from './tool-hub.ts';

const STORY = {
  key: 'SHOP-12',
  project: 'SHOP',
  kind: 'Story',
  summary: 'Add a gift cards module to the cart total',
  description:
    'The cart total should take gift cards.\n\n# Acceptance criteria\n- A card lowers the total\n- An expired card is refused\n  - also on its last day',
  labels: [],
  components: [],
  restricted: false,
};

/** The scaffold agent's report on an issue. */
export async function scaffoldIn(
  repo: TestRepository | undefined,
  issue = {},
  answers = {},
  component = 'jira',
): Promise<any> {
  const event: any = {
    type: 'issue_created',
    source: { component },
    refs: {},
    issue: { ...STORY, ...issue },
  };
  return scaffold.run(event, toolHub({ ...(repo && repositoryAnswers(repo.hub)), ...answers }));
}

const TRICKS = [
  '"',
  "'",
  '"""',
  '`',
  '\\',
  '\\u000a',
  '\\N{',
  '*/',
  '/*',
  '${a}',
  '\n',
  '\r',
  '\u2028',
  '\0',
  '\ufeff',
  '\ud800',
  '");evil("',
  'class',
  'new',
  ' ',
  '9',
  '导',
  'é',
  '\n+++ b/x',
  'coding: rot13',
];
const hostile = fc.string({
  unit: fc.oneof(fc.constantFrom(...TRICKS), fc.string({ unit: 'binary', maxLength: 2 })),
});

/** Files for tickets of two cases, whose every text tries to break out. Each pair has a folder of its own. */
export function hostileDrafts(extension: string) {
  const anchor = `a.${extension}`;
  const language: any = languageOf(anchor);
  const frameworks = [...language.frameworks.map(([name]: any) => name), language.usualFramework].filter(
    Boolean,
  );
  const oneCase = fc.record({ title: hostile, notes: fc.array(hostile, { maxLength: 2 }) });
  const tickets = fc.record({ key: hostile, summary: hostile, cases: fc.tuple(oneCase, oneCase) });

  return fc.sample(tickets, { seed: 1, numRuns: 120 }).map((ticket: any, index) => {
    const framework = frameworks[index % frameworks.length];
    const file = (name: string, write: (file: any) => string[]) => {
      const path = `d${index}/${name}`;
      return { path, text: `${write({ path, ticket, model: { path: '', text: '' } }).join('\n')}\n` };
    };
    return {
      framework,
      tests: file(`Some_test.${extension}`, (each) => language.writeTests(each, framework)),
      source: file(sourcePath(language, anchor, topicOf(ticket.summary), []) ?? anchor, language.writeSource),
    };
  });
}
