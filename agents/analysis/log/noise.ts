import type { LogLine } from './excerpt.ts';

const GO_EVENT = /^\{"(?:Time|Action|ImportPath)":.*\}$/;
const fieldIn = (event: string, name: string) =>
  new RegExp(`"${name}":"((?:[^"\\\\]|\\\\.)*)"`).exec(event)?.[1];
const ESCAPES: Record<string, string> = { n: '', t: '\t', u003c: '<', u003e: '>', u0026: '&' };

/** Of the events of `go test -json`, what the tests that did not pass have printed. */
function withGoEventsAsText(lines: LogLine[]): LogLine[] {
  const testOf = (event: string) => `${fieldIn(event, 'Package')} ${fieldIn(event, 'Test')}`;
  const events = lines.map(({ text }) => text).filter((text) => GO_EVENT.test(text));
  const endedIn = (action: string) =>
    new Set(events.filter((event) => event.includes(`"Action":"${action}"`)).map(testOf));
  const [passed, failed] = [endedIn('pass'), endedIn('fail')];
  return lines.flatMap((line) => {
    if (!GO_EVENT.test(line.text)) return line;
    const [output, test] = [fieldIn(line.text, 'Output'), testOf(line.text)];
    if (!output || (passed.has(test) && !failed.has(test))) return [];
    return {
      ...line,
      text: output.replace(/\\(u[\da-f]{4}|.)/g, (_, code: string) => ESCAPES[code] ?? code),
    };
  });
}

/** Stretches that may hold any frightening words, and never the cause: what stands between `from` and `to`. */
const STRETCHES: { from: RegExp; to: RegExp; unless?: RegExp }[] = [
  // What a test printed that then passed: in Go, Surefire and GoogleTest.
  { from: /^=== RUN /, to: /^\s*--- (?:PASS|SKIP)/, unless: /^=== |--- FAIL/ },
  {
    from: /^(?:\[INFO\] )?Running [\w.$]+$/,
    to: /Tests run: \d+, Failures: 0, Errors: 0/,
    unless: /Tests run: /,
  },
  { from: /^\[ RUN +\] /, to: /^\[ +OK \] /, unless: /^\[ +FAILED/ },
  // What Jest's tests logged.
  { from: /^ {2,4}console\.(?:log|info|warn|error|debug)\b/, to: /^ {0,2}\S/ },
  // GitHub Actions prints a step's script and variables before it runs them.
  { from: /^##\[group\]Run /, to: /^##\[endgroup\]/, unless: /^##\[/ },
  { from: /^npm (?:error|ERR!) Usage:/, to: /Run "npm help|complete log of this run/ },
  { from: /^=+ warnings summary/, to: /^-- Docs: |^={3}/ },
];

function withoutStretch(lines: LogLine[], { from, to, unless }: (typeof STRETCHES)[number]): LogLine[] {
  const kept: LogLine[] = [];
  let start: number | undefined;
  let previous = 0;
  for (const line of lines) {
    // A part of the log that was left out may hold the stretch's real end.
    if (line.number > previous + 1) start = undefined;
    previous = line.number;
    if (start !== undefined && to.test(line.text)) {
      kept.length = start;
      start = undefined;
    } else if (start !== undefined && unless?.test(line.text)) start = undefined;
    kept.push(line);
    if (from.test(line.text)) start = kept.length;
  }
  return kept;
}

/** The lines that could say why the build failed. */
export const withoutNoise = (lines: LogLine[]): LogLine[] =>
  STRETCHES.reduce(withoutStretch, withGoEventsAsText(lines));
