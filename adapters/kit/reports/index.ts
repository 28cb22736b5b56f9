import { BadInput, messageOf } from '../../../schemas/errors.ts';
import type { TestReport } from '../../../schemas/test-report.ts';
import { decode, decodeLossy, hasUnread } from '../../../text/decode.ts';
import { readJson } from '../payload/json.ts';
import { readCtrf } from './ctrf.ts';
import { declaredEncoding } from './declared.ts';
import { type Format, formatOf, likeliestFormat } from './formats.ts';
import { readGoTest } from './go.ts';
import { readJenkinsReport } from './jenkins-json.ts';
import { readJest } from './jest.ts';
import { readJunit } from './junit.ts';
import { readNunit } from './nunit.ts';
import { type Reading, type Run, reportOf } from './runs.ts';
import { readTap } from './tap.ts';
import { readTestNg } from './testng.ts';
import { readTrx } from './trx.ts';
import { fields } from './values.ts';
import { readXunit } from './xunit.ts';

const READERS: Record<Exclude<Format, 'json'>, (text: string, reading: Reading) => Run[]> = {
  junit: readJunit,
  trx: readTrx,
  nunit: readNunit,
  xunit: readXunit,
  testng: readTestNg,
  go: readGoTest,
  tap: readTap,
};

function readJsonReport(text: string, reading: Reading): TestReport {
  // A package manager prints a banner before the report, and Yarn a line after it.
  const document = text
    .slice(Math.max(0, text.search(/^[ \t]*[{[]/m)))
    .replace(/\n(?:Done in |info Visit |error Command failed).*/g, '');
  const json = fields(readJson(Buffer.from(document)));
  if (Array.isArray(json.testResults)) return reportOf(readJest(json));
  if (Array.isArray(fields(json.results).tests)) return reportOf(readCtrf(fields(json.results)));
  return readJenkinsReport(json, reading);
}

function requireFit(bytes: Uint8Array, encoding: string | undefined): void {
  try {
    decode(bytes, encoding);
  } catch (error) {
    throw new BadInput(
      `${messageOf(error)}; name its encoding in its XML declaration, in the project's encoding, or with --encoding`,
    );
  }
}

/** Reads one report of any format. What is cut short, or is something else, throws `BadInput`. */
export function readTestReport(bytes: Uint8Array, reading: Reading = {}): TestReport {
  const shown = formatOf(bytes);
  // JSON is UTF-8, whatever else a build writes.
  const encoding =
    declaredEncoding(bytes) ?? (shown === 'json' || shown === 'go' ? undefined : reading.encoding);
  const text = decodeLossy(bytes, encoding);
  if (!/\S/.test(text)) throw new BadInput('the test report is empty');
  const format = shown ?? likeliestFormat(text);
  const report = format === 'json' ? readJsonReport(text, reading) : reportOf(READERS[format](text, reading));
  // A stray byte in a test's output costs little, but names that cannot be read would make different tests one.
  if (hasUnread(text) && hasUnread(JSON.stringify(report.outcomes ?? []))) requireFit(bytes, encoding);
  return report;
}

/** Tells a test report from a console log by its start. */
export const looksLikeTestReport = (head: Uint8Array): boolean => formatOf(head) !== undefined;
