import { posix } from 'node:path';
import { BadInput } from '../../../schemas/errors.ts';
import type { TestReport } from '../../../schemas/test-report.ts';
import { oneLine } from '../../../text/wording.ts';
import { type Format, formatOf } from './formats.ts';
import { readTestReport } from './index.ts';
import type { Reading } from './runs.ts';
import { mergeReports } from './tally.ts';
import { type NamedBytes, Unpacker } from './unpack.ts';

/** What macOS adds to an archive. */
const RESOURCE_FORK = /(?:^|\/)\._/;

type Member = NamedBytes & { folder: string; format: Format | undefined };

/** A report that a dying runner left empty must not be passed over as some other file. */
const isReport = ({ name = '', bytes, format }: Member): boolean =>
  !RESOURCE_FORK.test(name) &&
  (format !== undefined ||
    /\.(?:trx|tap)$/i.test(name) ||
    (/\.xml$/i.test(name) &&
      !/<[A-Za-z][\w:.-]*[\s/>]/.test(bytes.toString('latin1', 0, 8192).replaceAll('\0', ''))));

/** TestNG writes its results again as JUnit in folders below, and Surefire once more beside them. */
function withoutCopies(reports: Member[]): Member[] {
  const foldersOf = (wanted: Format) =>
    new Set(reports.filter(({ format }) => format === wanted).map(({ folder }) => folder));
  const [testNg, junit] = [foldersOf('testng'), foldersOf('junit')];
  return reports.filter(({ format, folder }) =>
    format === 'testng'
      ? !junit.has(folder)
      : !(format === 'junit' && !testNg.has(folder) && testNg.has(posix.dirname(folder))),
  );
}

async function reportsIn(file: NamedBytes, unpacker: Unpacker): Promise<NamedBytes[]> {
  const files = await unpacker.filesIn(file);
  if (files.some(({ isMember }) => !isMember)) return files;
  const members = files.map((each) => ({
    ...each,
    folder: posix.dirname(each.name ?? ''),
    format: formatOf(each.bytes),
  }));
  const reports = withoutCopies(members.filter(isReport));
  if (reports.length === 0)
    throw new BadInput(
      `${file.name ? oneLine(file.name) : 'the archive'} holds no test report of a known format`,
    );
  return reports;
}

/** The reports among files that may be packed. Whatever else an archive holds is passed over. */
export async function unpackReports(files: NamedBytes[], unpacker = new Unpacker()): Promise<NamedBytes[]> {
  const reports: NamedBytes[][] = [];
  for (const file of files) reports.push(await reportsIn(file, unpacker));
  return reports.flat();
}

/** Adds up reports. One that cannot be read refuses them all, by its name. */
export const readReports = (files: NamedBytes[], reading: Reading = {}): TestReport =>
  mergeReports(
    files.map(({ name, bytes }) => {
      try {
        return readTestReport(bytes, reading);
      } catch (error) {
        throw name && error instanceof BadInput ? new BadInput(`${oneLine(name)}: ${error.message}`) : error;
      }
    }),
  );

/** A build that failed although its report has no failure shows that a repeated test was not a retry after all. */
export function readForResult(hasFailed: boolean, read: (reading: Reading) => TestReport): TestReport {
  const report = read({});
  return hasFailed && report.failures.length === 0 && report.flaky.length > 0
    ? read({ keepRepeats: true })
    : report;
}
