import type { TestName } from '../schemas/test-report.ts';
import { oneLine } from './wording.ts';

const NAME_CHARS = 100;
const SCRIPT = /\.(?:[cm]?[jt]sx?|py|rb)$/;

/** As a developer would say it: with the class or file, but not its package or folder. */
export function testName({ class_name, name }: TestName): string {
  if (name === '<init>') return oneLine(class_name, NAME_CHARS);
  const isQualified = /^[\w$./\\-]+$/.test(class_name);
  const owner = isQualified
    ? (class_name.split(SCRIPT.test(class_name) ? /[/\\]/ : /[./\\]/).at(-1) ?? '')
    : class_name;
  // "test" is what node:test calls every class.
  if (owner === 'test' || name.includes(owner)) return oneLine(name, NAME_CHARS);
  return oneLine(`${owner}${isQualified && !name.includes(' ') ? '.' : ' › '}${name}`, NAME_CHARS);
}

/** Someone else's text as code in a report's prose, which a backtick of its own would end. */
export const code = (text: string): string => `\`${oneLine(text).replaceAll('`', "'") || '?'}\``;

/** "`a`", "`a` and `b`", or "`a`, `b` and 7 more". */
export function listTests(tests: TestName[], limit: number): string {
  const names = [...new Set(tests.map(testName))];
  const parts = names.slice(0, limit).map(code);
  if (names.length > limit) parts.push(`${names.length - limit} more`);
  return [parts.slice(0, -1).join(', '), parts.at(-1)].filter(Boolean).join(' and ');
}
