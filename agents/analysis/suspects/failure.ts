import { type Frame, parseFrames } from '../stack-trace.ts';
import { isTestPath } from '../stack-trace-paths.ts';
import { anyFormOf, compoundNamesIn, wordsOf } from '../words.ts';
import { syntaxErrorsIn } from './syntax-errors.ts';

const LONGEST = { text: 200_000, line: 500 };
const MOST = { tests: 20, testWords: 60, messageWords: 100, literals: 80 };

/** Words that any failure has. */
const GENERIC = new Set(
  wordsOf(`test tests testing spec assert assertion assertions error exception expected expect actual received fail failed
  failure junit framework comparison lang opentest jupiter caused traceback recent call last got bug issue true false`),
);

/** A failing test, as its runner names it. */
export interface NamedTest {
  /** Its class, or its file without the extension. */
  owner: string;
  name?: string;
  /** The line that names it, which may hold its package or folder. */
  line: string;
}

/** What the text of a failure says, before any look at the repository. */
export interface Failure {
  frames: Frame[];
  /** Then `frames` are only the places that do not parse: it does not matter who loaded them. */
  isSyntaxError: boolean;
  tests: NamedTest[];
  /** The lines that are no frames. */
  lines: string[];
  /** These three are as the repository tools take them. */
  testWords: string[];
  messageWords: string[];
  /** Names, quoted texts and numbers in the messages, and the libraries in the traces. */
  literals: string[];
}

export const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];

const searchable = (text: string): string[] =>
  unique(
    wordsOf(text)
      .filter((word) => !GENERIC.has(word))
      .map(anyFormOf),
  );

/** Reads `pkg.CartTest::adds`, `CartTest.adds`, `adds(pkg.CartTest)`, `cart.test.ts > adds` and `TestAdds`. */
function testIn(line: string): NamedTest | undefined {
  const owner = [...line.matchAll(/[\p{L}_][\p{L}\d_-]*(?:\.(?:test|spec)\b)?/gu)].find(([name]) =>
    isTestPath(`${name}.x`),
  );
  if (!owner) return undefined;
  const before = line.slice(0, owner.index);
  const after = line.slice(owner.index + owner[0].length).replace(/^\.[a-z]{1,3}(?=:|\s|$)/, '');
  const name =
    /^ [>›] (?:.* [>›] )?(.+?)(?:\(\))?(?: FAILED)?$/.exec(after) ??
    /^(?:(?:::|[.#])([\p{L}_]\w*))+/u.exec(after) ??
    /\b(\w+) ?\([\w.]*$/.exec(before);
  return { owner: owner[0], name: name?.[1], line };
}

function literalsIn(message: string, frames: Frame[]): string[] {
  const libraries = frames.flatMap(
    ({ file }) =>
      /(?:node_modules|-packages|gems)\/(?:@[^/]+\/)?([a-z_-]+[a-z])[^/]*\//.exec(file)?.[1] ?? [],
  );
  const quoted = [...message.matchAll(/(?<!\w)["'`<]([^"'`<>[\]\n]{3,60})["'`>]/g)].map(
    ([, text = '']) => text,
  );
  const numbers = message.match(/(?<![\w.:])(?:\d+\.\d+|\d{2,})(?![\w:]|\.\d)/g) ?? [];
  const names = compoundNamesIn(message).filter(
    (name) =>
      searchable(name).length > 0 && !/(Exception|Error|Failure)$/.test(name) && !isTestPath(`${name}.x`),
  );
  return unique([...names, ...quoted, ...numbers, ...libraries]).filter(({ length }) => length <= 100);
}

export function readFailure(failureText: string): Failure {
  const text = failureText.slice(0, LONGEST.text);
  const frames = parseFrames(text);
  const framed = new Set(frames.map(({ at }) => at));
  const printed = text.split('\n').map((line) => line.trim().slice(0, LONGEST.line));
  const syntaxErrors = syntaxErrorsIn(printed, frames);
  const lines = unique(
    printed.filter(
      (line, at) => !(/^(at|from|File|❯) /.test(line) && (framed.has(at) || line.endsWith(')'))),
    ),
  );
  const tests = lines.flatMap((line) => testIn(line) ?? []).slice(0, MOST.tests);
  const titles = [
    ...tests.map(({ name, owner }) => name ?? owner),
    ...frames.flatMap(({ file, symbol = '' }) => (isTestPath(file) && /^test/i.test(symbol) ? symbol : [])),
  ];
  const headings = new Set(tests.filter(({ line }) => !line.includes(' ')).map(({ line }) => line));
  const message = lines
    .filter((line) => !headings.has(line))
    .map((line) => line.replace(/\b(?:[a-z]\w*\.){2,}(?=[A-Z])|(?<![\w.@-])(?:[\w.@-]+[/\\])+/g, ''))
    .join('\n');

  const testWords = searchable(titles.join('\n')).slice(0, MOST.testWords);
  const others = searchable([message, ...tests.map(({ owner }) => owner)].join('\n'));
  return {
    frames: syntaxErrors.length > 0 ? syntaxErrors : frames,
    isSyntaxError: syntaxErrors.length > 0,
    tests,
    lines,
    testWords,
    messageWords: others.filter((word) => !testWords.includes(word)).slice(0, MOST.messageWords),
    literals: literalsIn(message, frames).slice(0, MOST.literals),
  };
}
