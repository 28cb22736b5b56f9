import { BadInput } from '../../../schemas/errors.ts';
import { counted } from '../../../text/wording.ts';
import { DEEPEST_NESTING } from '../payload/json.ts';
import { brokenSuite, type Facts, isRed, type Run } from './runs.ts';
import { fileName } from './values.ts';

/** Go prints "ok", two spaces and a tab before a package's name. */
export const TAP_POINT = /^(not )?ok(?: (\d+))?(?:$| (?! *\t)(- )?(.*))/;
export const TAP_PLAN = /^1\.\.(\d+)\s*(?:#.*)?$/;
export const TAP_VERSION = /^TAP version \d+$/;
const DIRECTIVE = /(?:^|\s)#\s*(?:skip|todo)/i;
const SUMMARY =
  /^# (?:(?:tests|suites|pass|fail|cancelled|skip(?:ped)?|todo|duration_ms) +[\d.]+$|Looks like you failed)/;

interface Point {
  name: string;
  heading?: string;
  outcome: 'passed' | 'failed' | 'skipped';
  subtests?: Level;
  opensBraces: boolean;
  /** Its YAML block, and what else was printed before the next point. */
  yaml: string[];
  notes: string[];
}

/** A document, or the subtests of a point. */
interface Level {
  indent: number;
  points: Point[];
  planned?: number;
  bailOut?: string;
}

/** Producers' YAML is often invalid, so its top-level values are picked out as text. */
function valuesIn(yaml: string[]): Map<string, string> {
  const margin = yaml[0]?.search(/\S/) ?? 0;
  const entries = yaml
    .map((line) => line.slice(margin))
    .join('\n')
    .split(/\n(?=\S)/)
    .map((entry) => /^(\w+):\s*(?:[|>][-+]?\n)?(.*)$/s.exec(entry) ?? []);
  return new Map(
    entries.map(([, key = '', value = '']) => [key, value.trim().replace(/^(['"])(.*)\1$/s, '$2')]),
  );
}

function factsOf({ yaml, notes }: Point): Facts {
  const values = valuesIn(yaml);
  const [, file, line] =
    /^([^()]+):(\d{1,9}):\d+$/.exec(values.get('location') ?? values.get('at') ?? '') ?? [];
  const comparison = ['expected', 'actual'].flatMap((key) =>
    values.has(key) ? `${key}: ${values.get(key)}` : [],
  );
  const comments = notes
    .map((note) => note.replace(/^\s*#/, ''))
    .filter((note) => !/^\s*Failed test '/.test(note));
  // node:test leaves out the "at" by which a frame is known.
  const stack = values.get('stack')?.replace(/^ *(?!at )(?=\S.*:\d+:\d+\)?$)/gm, '    at ');
  const said = comments.filter((comment) => !/^\s*(?:at |\(in test file|Failed test at |$)/.test(comment));
  return {
    file,
    line: line ? Number(line) : undefined,
    message:
      values.get('message') ??
      /^ +message: "(.*)"$/m.exec(values.get('error') ?? '')?.[1] ??
      values.get('error') ??
      (comparison.join(', ') ||
        said
          .filter((text, index) => index === 0 || /^\s*expected:/.test(text))
          .map((text) => text.trim())
          .join(', ')),
    details: [stack ?? yaml.join('\n'), ...comments].join('\n'),
  };
}

function problemOf({ points, planned, bailOut }: Level): string | undefined {
  if (bailOut) return bailOut;
  if (planned !== undefined && planned !== points.length)
    return `The plan is ${counted(planned, 'test')}, but ${points.length} ran`;
  return planned === undefined ? 'The report has no plan, so it may be cut short' : undefined;
}

/** A point with subtests counts only if none of them explains its failure. */
function runsIn({ points }: Level, parents: string[]): Run[] {
  return points.flatMap((point) => {
    const { subtests, outcome, heading } = point;
    // node:test names a file by its whole path.
    const name = /^(?:\/|[A-Z]:\\)\S+\.\w+$/.test(point.name) ? fileName(point.name) : point.name;
    const inner = subtests ? runsIn(subtests, [...parents, name]) : [];
    if (inner.length > 0 && (outcome !== 'failed' || inner.some(isRed)))
      return outcome === 'skipped' ? inner.map((run) => ({ ...run, outcome })) : inner;
    return [
      ...inner,
      { class_name: parents.join(' › ') || (heading ?? ''), name, outcome, facts: () => factsOf(point) },
    ];
  });
}

class TapReader {
  readonly documents: Level[] = [];
  /** The document, and the subtests that are open in it. */
  #levels: Level[] = [];
  #last: Point | undefined;
  #yamlIndent: number | undefined;
  /** tape names a test in a comment, and its points are that test's assertions. */
  #heading: string | undefined;
  #isVersioned = false;

  add(line: string): void {
    const words = line.trim();
    const indent = line.search(/\S|$/);
    if (this.#addYaml(line, words, indent)) return;
    const [point, plan] = [TAP_POINT.exec(words), TAP_PLAN.exec(words)];
    if (point && (indent === 0 || point[2] || point[3])) this.#addPoint(point, indent);
    else if (words === '}') this.#closeBraces(indent);
    else if (plan) this.#addPlan(Number(plan[1]), indent);
    else if (indent === 0 && TAP_VERSION.test(words)) {
      this.#endDocument();
      this.#isVersioned = true;
      this.#levelAt(0);
    } else if (words.startsWith('Bail out!')) this.#documentNow().bailOut = words;
    else if (!SUMMARY.test(words) && !words.startsWith('# Subtest')) {
      if (line.startsWith('# ') && this.#isVersioned) this.#heading = line.slice(2);
      if (this.#last?.outcome === 'failed' && this.#last.yaml.length === 0) this.#last.notes.push(line);
    }
  }

  finish(): Level[] {
    this.#endDocument();
    return this.documents;
  }

  #addYaml(line: string, words: string, indent: number): boolean {
    if (this.#yamlIndent === undefined) {
      if (words === '---' && indent > 0 && this.#last) this.#yamlIndent = indent;
      return this.#yamlIndent !== undefined;
    }
    const isInside = !words || indent >= this.#yamlIndent;
    if (!isInside || (words === '...' && indent === this.#yamlIndent)) this.#yamlIndent = undefined;
    else if (this.#last?.outcome === 'failed') this.#last.yaml.push(line);
    return isInside;
  }

  #addPoint([, not, number, dash, rest = '']: RegExpExecArray, indent: number): void {
    const { planned, points } = this.#documentNow();
    if (indent === 0 && number === '1' && planned !== undefined && points.length > 0) this.#endDocument();
    const subtests = this.#closeDeeperThan(indent);
    const [description = ''] = rest.split(/(?:^|\s)#\s*(?:skip|todo|time=)| in \d+ms$| \{$/i, 1);
    this.#last = {
      name: description.replace(/\\([#\\])/g, '$1').trim() || `test ${number ?? points.length + 1}`,
      heading: dash ? undefined : this.#heading,
      outcome: DIRECTIVE.test(rest) ? 'skipped' : not ? 'failed' : 'passed',
      subtests,
      opensBraces: rest.endsWith(' {'),
      yaml: [],
      notes: [],
    };
    this.#levelAt(indent).points.push(this.#last);
  }

  /** Vitest puts subtests after their point, in braces. */
  #closeBraces(indent: number): void {
    const point = this.#levels.findLast((level) => level.indent === indent)?.points.at(-1);
    if (point?.opensBraces) point.subtests = this.#closeDeeperThan(indent);
  }

  #addPlan(planned: number, indent: number): void {
    if (indent === 0 && this.#documentNow().planned !== undefined) this.#endDocument();
    this.#levelAt(indent).planned = planned;
    this.#last = undefined;
  }

  #documentNow = (): Level => this.#levels[0] ?? this.#levelAt(0);

  #levelAt(indent: number): Level {
    if (this.#levels.length === 0) this.#levels.push({ indent: 0, points: [] });
    const open = this.#levels.findLast((level) => level.indent === indent);
    if (open) return open;
    const level = { indent, points: [] };
    if (this.#levels.push(level) > DEEPEST_NESTING || indent > 4 * DEEPEST_NESTING)
      throw new BadInput(`the TAP is nested deeper than ${DEEPEST_NESTING} levels`);
    return level;
  }

  /** Subtests come before the point that they belong to. Those whose own parent never came join the next. */
  #closeDeeperThan(indent: number): Level | undefined {
    const deeper = this.#levels.filter((level) => level.indent > indent);
    this.#levels = this.#levels.filter((level) => level.indent <= indent);
    return deeper[0] && { ...deeper[0], points: deeper.flatMap(({ points }) => points) };
  }

  #endDocument(): void {
    const unfinished = this.#closeDeeperThan(0);
    const [document] = this.#levels.splice(0);
    if (document)
      this.documents.push({ ...document, points: [...document.points, ...(unfinished?.points ?? [])] });
  }
}

/** The Test Anything Protocol, versions 12 to 14. Several documents may follow each other. */
export function readTap(output: string): Run[] {
  const reader = new TapReader();
  for (const line of output.split(/\r?\n/)) reader.add(line);
  return reader.finish().flatMap((document) => {
    const message = problemOf(document);
    return [...runsIn(document, []), ...(message ? [brokenSuite('Test run', () => ({ message }))] : [])];
  });
}
