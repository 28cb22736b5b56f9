import { decodeLossy } from '../../../text/decode.ts';
import { declaredEncoding } from './declared.ts';
import { GO_EVENT } from './go.ts';
import { TAP_PLAN, TAP_POINT, TAP_VERSION } from './tap.ts';

/** How much of a file's start tells its format. */
export const HEAD_BYTES = 65_536;

export type Format = 'junit' | 'trx' | 'nunit' | 'xunit' | 'testng' | 'json' | 'go' | 'tap';

const PROLOG = /<\?[^<>]*>|<!--.*?(?:-->|$)|<!DOCTYPE[^<>]*(?:\[[^\]]*\]\s*)?>/gs;
const ROOTS: [Format, RegExp][] = [
  ['junit', /^\s*<testsuites?(?:[\s/>]|$)/],
  ['trx', /^\s*<TestRun(?:[\s/>]|$)/],
  ['nunit', /^\s*<test-(?:run|results|suite)(?:[\s/>]|$)/],
  ['xunit', /^\s*<(?:assemblies(?:[\s/>]|$)|assembly (?!xmlns)[\w-]+=)/],
  ['testng', /^\s*<testng-results(?:[\s/>]|$)/],
];
/** A runner that writes to standard output may put a few lines before its XML. */
const LINES_BEFORE_XML = 8;
/** Other formats are common inside console logs, so only what npm, Yarn and Go print may come before them. */
const BANNER = /^(?:> |\$ |yarn run |npm warn |go: |# |\S+\.go:\d+|FAIL\t\S+ \[|\t)/i;

const JENKINS_START =
  /^\{\s*"(?:_class|testActions|duration|empty|(?:fail|pass|skip|total)Count|urlName|suites|childReports)"\s*:/;
const JENKINS_REPORT_FIELD = /"(?:suites|childReports)"\s*:\s*\[|"(?:pass|total)Count"\s*:/;
const JENKINS_BUILD_FIELD = /"actions"\s*:/;
const JEST_OR_CTRF =
  /"num(?:Total|Failed)Test(?:Suite)?s"\s*:|"assertionResults"\s*:|"reportFormat"\s*:\s*"CTRF"|"results"\s*:\s*\{\s*"(?:tool|summary|tests)"/;

const isJsonReport = (json: string): boolean =>
  (json.startsWith('{') && !/^\{.*\}\s*\n\{/.test(json) && JEST_OR_CTRF.test(json)) ||
  (JENKINS_START.test(json) && JENKINS_REPORT_FIELD.test(json) && !JENKINS_BUILD_FIELD.test(json));

const isTapLine = (line: string): boolean =>
  [TAP_VERSION, TAP_PLAN, TAP_POINT].some((kind) => kind.test(line));

/** Without a version, a log that merely begins with "ok" must not pass for TAP. */
function isTap([first = '', ...others]: string[]): boolean {
  if (TAP_VERSION.test(first) || TAP_PLAN.test(first)) return true;
  const outer = others.filter((line) => !/^[\s#]/.test(line));
  return (
    /^(?: {4})*(?:(?:not )?ok (?:1\b|- )|1\.\.\d+$)/.test(first) &&
    outer.filter(isTapLine).length >= outer.length / 2
  );
}

/** The format that a file's start shows. A console log has none. */
export function formatOf(bytes: Uint8Array): Format | undefined {
  // What tells a format is ASCII, so only the characters' width matters.
  const wide = declaredEncoding(bytes)?.match(/^utf-16.*/)?.[0];
  const lines = decodeLossy(bytes.subarray(0, HEAD_BYTES), wide)
    .replace(PROLOG, '\n')
    .split(/\r?\n/)
    .filter((line) => line.trim());
  const own = lines.slice(
    Math.max(
      0,
      lines.findIndex((line) => !BANNER.test(line)),
    ),
  );
  if (GO_EVENT.test(own[0] ?? '')) return 'go';
  if (isJsonReport(own.join('\n').trimStart())) return 'json';
  if (isTap(own)) return 'tap';
  return lines
    .slice(0, LINES_BEFORE_XML + 1)
    .flatMap((line) => ROOTS.filter(([, root]) => root.test(line)))[0]?.[0];
}

/** For text that is known to be a report, although its start does not show which. */
export function likeliestFormat(text: string): Format {
  if (/<testsuites?[\s/>]/.test(text)) return 'junit';
  const lines = text.split(/\r?\n/, 10_000);
  if (lines.some((line) => GO_EVENT.test(line))) return 'go';
  if (/^\s*[{[]/.test(text)) return 'json';
  return lines.some((line) => TAP_VERSION.test(line) || TAP_PLAN.test(line)) ? 'tap' : 'junit';
}
