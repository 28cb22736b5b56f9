import { readForResult, readReports, unpackReports } from '../../adapters/kit/reports/files.ts';
import { looksLikeTestReport } from '../../adapters/kit/reports/index.ts';
import { BadInput } from '../../schemas/errors.ts';
import type { TestReport } from '../../schemas/test-report.ts';
import { REPORTS } from './ecosystems/ecosystem.ts';

export const MOST_REPORTS_MB = 50;

/** Prints a tar archive of the reports, or nothing. One that is too large is cut, and so not read. Maven and Gradle write theirs unasked. */
export const COLLECT_REPORTS = `find /work ${REPORTS} -name node_modules -prune -o -type f \\( -path '${REPORTS}/*' \\
  -o -path '*/target/*-reports/TEST-*.xml' -o -path '*/build/test-results/*.xml' \\) -print0 >/etc/reports
[ ! -s /etc/reports ] || tar -c --null -T /etc/reports -f - | head -c ${MOST_REPORTS_MB}M`;

/** The results in a command's report files, or else in what it printed. Reports that cannot be read say nothing. */
export async function resultsOf(
  files: Buffer,
  printed: Buffer,
  hasFailed: boolean,
): Promise<TestReport | undefined> {
  if (files.length === 0 && !looksLikeTestReport(printed)) return undefined;
  try {
    const reports = await unpackReports([{ bytes: files.length > 0 ? files : printed }]);
    return readForResult(hasFailed, (reading) => readReports(reports, reading));
  } catch (error) {
    if (error instanceof BadInput) return undefined;
    throw error;
  }
}
