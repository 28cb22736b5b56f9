import { posix } from 'node:path';
import { stemOf } from '../../text/paths.ts';
import { stem } from '../analysis/words.ts';
import type { Language } from './languages/language.ts';
import { bareNameOf, casingOf, commonest, nameParts, namesItsRole, pascal, topicOf } from './names.ts';
import type { Ticket } from './ticket.ts';

const { basename, dirname, extname, join } = posix;

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__)(\/|$)/;
/** Tests of these kinds follow other conventions, often with another runner. */
const NOT_A_UNIT_TEST =
  /e2e|cypress|playwright|integration|fixtures?\/|helpers?\b|utils?\b|setup|examples?\/|bench/i;
const ROLE = /^(controller|service|repository)$/;
const TEST_NAME = /^(test_|[Tt]est(?=[A-Z]|.+\.py$))?(.+?)([._-](?:test|spec)|Tests?)?(\.\w+)$/;

/** The words that a file is known by. An `index.ts` is known by its folder. */
function subjectOf(path: string): string[] {
  const isGeneric = /^(index|__init__|main)$/.test(bareNameOf(path)) && dirname(path) !== '.';
  return nameParts(isGeneric ? basename(dirname(path)) : stemOf(path));
}

const testedBy = (test: string) => nameParts(basename(test).match(TEST_NAME)?.[2] ?? '').join();

/** The existing test that a test of `source` should resemble. */
export function closestTest(tests: string[], source: string): string | undefined {
  const folders = dirname(source).split('/');
  const subject = subjectOf(source).join();
  const closeness = (test: string) => {
    const own = dirname(test).split('/');
    const shared = own.filter((folder) => folders.includes(folder)).length;
    const isNamesake = testedBy(test) === subject;
    return (
      2 * shared - own.length / 4 + (isNamesake ? 3 : 0) - (NOT_A_UNIT_TEST.test(test) && !isNamesake ? 5 : 0)
    );
  };
  return tests.map((test) => ({ test, score: closeness(test) })).sort((a, b) => b.score - a.score)[0]?.test;
}

/** Where the tests of `source` belong, going by the closest test. `*` stands for the name. */
export function testPattern(language: Language, source: string, example: string | undefined): string {
  const model = example ?? language.usualTestPath(source);
  const [, prefix = '', , suffix = '', extension = ''] = basename(model).match(TEST_NAME) ?? [];
  const [sources, tests] = [dirname(source), dirname(model)];
  const byExample = () => {
    if (basename(tests) === '__tests__' && dirname(tests) !== '.') return join(sources, '__tests__');
    return TEST_FOLDER.test(tests) ? tests : sources;
  };
  return join(language.testFolder?.(sources) ?? byExample(), `${prefix}*${suffix}${extension}`);
}

const isFree = (path: string, taken: string[]) =>
  !taken.some((other) => basename(other).toLowerCase() === basename(path).toLowerCase());

/** Named after its source file if that name is free, else after the ticket too: the patch only adds files. */
export function testPath(
  language: Language,
  pattern: string,
  source: string,
  ticket: Ticket,
  taken: string[],
) {
  const subject = subjectOf(source);
  const ownName = stemOf(source);
  const required = /^test\*/i.test(basename(pattern)) ? pascal : language.casing;
  const casing = required ?? casingOf([source, ...taken]);
  const topic =
    ticket.kind === 'bug' ? [] : topicOf(ticket.summary).filter((part) => !subject.includes(part));
  // `CSVRecord` and `orders.service` stay as they are spelled.
  const keepsName =
    nameParts(ownName).join() === subject.join() &&
    (!required || (required === pascal && /^[A-Z]\w*$/.test(ownName)));
  const nameWith = (extra: string[]) => {
    const name = casing([...subject, ...extra]);
    return keepsName ? ownName + name.slice(casing(subject).length) : name;
  };
  return [[], topic, nameParts(ticket.key)]
    .map(nameWith)
    .filter((name) => name !== '')
    .map((name) =>
      join(
        dirname(pattern),
        basename(pattern).replace('*', () => name),
      ),
    )
    .find((path) => path !== source && isFree(path, taken));
}

/** Whether a file is the part of that name, as `GiftCardsService.java` is the "gift card service". */
export function isNamedFor(name: string[], path: string): boolean {
  const core = (parts: string[]) =>
    parts
      .filter((part) => !ROLE.test(part))
      .map(stem)
      .join();
  const role = name.find((part) => ROLE.test(part));
  const subject = subjectOf(path);
  return core(subject) === core(name) && subject.every((part) => !role || part === role || !ROLE.test(part));
}

/** A new file among `siblings`, with their casing and any ending that most share, such as `Service`. */
export function sourcePath(language: Language, neighbour: string, topic: string[], siblings: string[]) {
  if (topic.length === 0) return undefined;
  const alike = siblings.filter((path) => extname(path) === extname(neighbour));
  const shared = (endings: string[]) => {
    const top = commonest(endings);
    return top && top.count > 1 && top.count * 2 > endings.length ? top.item : undefined;
  };
  const lastWord = (path: string) => nameParts(bareNameOf(path)).slice(1).at(-1) ?? '';
  const role = lastWord(neighbour).match(ROLE)?.[0] ?? shared(alike.map(lastWord));
  const ending =
    shared(alike.map((path) => basename(path).slice(bareNameOf(path).length))) ?? extname(neighbour);
  const parts = role && !namesItsRole(topic) && role !== topic.at(-1) ? [...topic, role] : topic;
  const path = join(dirname(neighbour), (language.casing ?? casingOf(alike))(parts) + ending);
  return isFree(path, siblings) ? path : undefined;
}
