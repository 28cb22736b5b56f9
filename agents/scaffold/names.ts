import { posix } from 'node:path';
import { glossed } from '../analysis/locate/glossary.ts';

/** The lower-case ASCII words of a text or a name: all that is safe in any identifier or file name. */
export const nameParts = (text: string): string[] =>
  text
    .slice(0, 300)
    .normalize('NFKD')
    .replace(/[\p{M}'’]/gu, '')
    .replace(/([a-z])(?=[A-Z])|([A-Z\d])(?=[A-Z][a-z])/g, '$1$2 ')
    .toLowerCase()
    .match(/[a-z\d]{1,30}/g) ?? [];

const capitalised = (part: string) => part.charAt(0).toUpperCase() + part.slice(1);

export type Casing = (parts: string[]) => string;
const kebab: Casing = (parts) => parts.join('-');
export const snake: Casing = (parts) => parts.join('_');
export const pascal: Casing = (parts) => parts.map(capitalised).join('');
export const camel: Casing = ([first = '', ...rest]) => first + pascal(rest);

/** Without any of its endings: `orders` of `orders.service.ts`. */
export const bareNameOf = (path: string): string => posix.basename(path).split('.')[0] ?? '';

export function commonest<Item>(items: Item[]): { item: Item; count: number } | undefined {
  const counts = new Map<Item, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  const [top] = [...counts].sort(([, a], [, b]) => b - a);
  return top && { item: top[0], count: top[1] };
}

const CASINGS: [RegExp, Casing][] = [
  [/^[A-Z]/, pascal],
  [/[a-z]-[a-z]/, kebab],
  [/[a-z]_[a-z]/, snake],
  [/[a-z][A-Z]/, camel],
];

export const casingOf = (paths: string[]): Casing =>
  commonest(paths.flatMap((path) => CASINGS.find(([pattern]) => pattern.test(bareNameOf(path)))?.[1] ?? []))
    ?.item ?? kebab;

const FILLER = new Set(
  'a an the my our their its is are be not no new add adds implement create introduce support build allow let enable make provide ability able option should must can cannot does doesnt do user users customer customers'.split(
    ' ',
  ),
);
const CONNECTIVES = new Set(
  'to for in on at as of by with without from when if so and or via after before'.split(' '),
);

/** Without the "[Web]" or "【订单】" that many summaries begin with. */
export const withoutTags = (summary: string): string =>
  summary.slice(0, 300).replace(/^(\s*[[【][^\]】]*[\]】])+[\s:：-]*/, '');

const wishOf = (summary: string) =>
  withoutTags(summary).replace(/^as an? .*?\bI (want|need|would like)( to)?\b/i, '');

/** The words up to the first that starts another phrase. */
function firstPhrase(text: string): string[] {
  const phrase: string[] = [];
  for (const part of nameParts(text)) {
    if (CONNECTIVES.has(part) && phrase.length > 0) break;
    if (!FILLER.has(part) && !CONNECTIVES.has(part) && /^[a-z]/.test(part)) phrase.push(part);
  }
  return phrase;
}

/** What a summary is about, in up to three words: "Add gift cards to the checkout" gives "gift cards". */
export const topicOf = (summary: string): string[] =>
  newPartIn(summary) ?? firstPhrase(glossed(wishOf(summary))).slice(0, 3);

const ASKS_FOR_NEW =
  /^\s*(?:(?:add|create|implement|introduce|build|write|(?:an? )?new)\b|新增|新建|添加|增加|创建|实现|开发)(?:一个)?/i;
/** Parts of a program that have a file of their own. The name of a `module` or `class` does not say so. */
const UNNAMED_PART = /^(module|class|component)$/;
const PART =
  /^(service|controller|repository|client|adapter|connector|provider|plugin|middleware|interceptor|handler|listener|worker|job|parser|importer|exporter|notifier|formatter|validator|serializer|generator|page|screen|widget)$/;

export const namesItsRole = (name: string[]): boolean => PART.test(name.at(-1) ?? '');

/** The name of the part that a summary asks to create: "Add a gift card service" gives "gift card service". */
export function newPartIn(summary: string): string[] | undefined {
  const wish = wishOf(summary);
  if (!ASKS_FOR_NEW.test(wish)) return undefined;
  const [object = ''] = glossed(wish.replace(ASKS_FOR_NEW, '').replace(/类$/, ' class')).split(
    /[,:;，：(（]|\b(?:that|which)\b/,
  );
  // Half a translation would be an invented name.
  if (/\p{Lo}/u.test(object)) return undefined;
  const phrase = firstPhrase(object);
  const last = phrase.at(-1) ?? '';
  const name = UNNAMED_PART.test(last) ? phrase.slice(0, -1) : phrase;
  const isPart = UNNAMED_PART.test(last) || (namesItsRole(name) && name.length > 1);
  return isPart && name.length > 0 && name.length <= 4 ? name : undefined;
}

/** As much of a title as makes a readable function name. */
export function testName(title: string): string[] {
  const parts = nameParts(glossed(title));
  const start = parts.slice(0, 10);
  const isWeak = (part: string) => FILLER.has(part) || CONNECTIVES.has(part);
  return start.length < parts.length
    ? start.slice(0, start.findLastIndex((part) => !isWeak(part)) + 1)
    : parts;
}

/** Gives each item a name of its own, by numbering repeats. */
export function namer(): (name: string) => string {
  const taken = new Set<string>();
  return (name) => {
    let unique = name;
    for (let count = 2; taken.has(unique); count++) unique = `${name}_${count}`;
    taken.add(unique);
    return unique;
  };
}
