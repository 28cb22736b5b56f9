import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { BadInput, Refused } from '../../schemas/errors.ts';
import type { TestReport } from '../../schemas/test-report.ts';
import type { JobReport } from '../kit/forge/ci/ci.ts';
import { SenderTime } from '../kit/payload/time.ts';
import { readForResult, readReports, unpackReports } from '../kit/reports/files.ts';
import { Unpacker } from '../kit/reports/unpack.ts';

/** `artifact` is the name that `upload-artifact` gives by default. */
const MAY_HOLD_REPORTS = /test|spec|[jnx]unit|report|result|surefire|failsafe|trx|ctrf|e2e|^artifact$/i;
const MOST_ARTIFACTS = 100;
const MOST_BYTES = 100 * 2 ** 20;

export const Artifact = z.object({
  id: z.int(),
  name: z.string(),
  size_in_bytes: z.number(),
  expired: z.boolean(),
  created_at: SenderTime.transform((time) => time ?? ''),
});
type Artifact = z.infer<typeof Artifact>;

interface Attempt {
  hasFailed: boolean;
  encoding: string | undefined;
  /** Left out for the first. */
  startedAt: string | undefined;
  finishedAt: string;
}

/** GitHub lists the artifacts of all attempts together. The smallest come first, so that a huge one crowds out none. */
function chosen(artifacts: Artifact[], { finishedAt }: Attempt): Artifact[] {
  const candidates = artifacts
    .filter(
      ({ name, expired, created_at }) => MAY_HOLD_REPORTS.test(name) && !expired && created_at <= finishedAt,
    )
    .sort((a, b) => a.created_at.localeCompare(b.created_at) || a.id - b.id);
  const newest = new Map(candidates.map((artifact) => [artifact.name, artifact]));
  let bytes = 0;
  return [...newest.values()]
    .sort((a, b) => a.size_in_bytes - b.size_in_bytes)
    .slice(0, MOST_ARTIFACTS)
    .filter(({ size_in_bytes }) => {
      bytes += size_in_bytes;
      return bytes <= MOST_BYTES;
    });
}

async function* upToLimit(body: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > MOST_BYTES) throw new Refused('the artifact is larger than GitHub said');
    yield chunk;
  }
}

/** The reports in one attempt's artifacts. An artifact that holds none, or a broken one, is passed over. */
export async function reportsIn(
  artifacts: Artifact[],
  attempt: Attempt,
  download: (artifact: Artifact) => Promise<AsyncIterable<Buffer>>,
): Promise<JobReport[]> {
  const unpacker = new Unpacker();

  async function read(artifact: Artifact): Promise<TestReport | undefined> {
    try {
      const bytes = await buffer(upToLimit(await download(artifact)));
      const files = await unpackReports([{ name: artifact.name, bytes }], unpacker);
      return readForResult(attempt.hasFailed, (reading) =>
        readReports(files, { ...reading, encoding: attempt.encoding }),
      );
    } catch (error) {
      if (error instanceof BadInput || error instanceof Refused) return undefined;
      throw error;
    }
  }

  const reports: JobReport[] = [];
  for (const artifact of chosen(artifacts, attempt)) {
    const tests = await read(artifact);
    // A job that passed is carried over into the next attempt. One that failed is run again, and its report is outdated.
    const isOutdated = artifact.created_at < (attempt.startedAt ?? '') && tests?.failures.length !== 0;
    if (tests && !isOutdated) reports.push({ name: artifact.name, tests });
  }
  return reports;
}
