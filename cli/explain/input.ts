import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { readReports, unpackReports } from '../../adapters/kit/reports/files.ts';
import { HEAD_BYTES } from '../../adapters/kit/reports/formats.ts';
import { looksLikeTestReport } from '../../adapters/kit/reports/index.ts';
import { MOST_MIB, packingOf } from '../../adapters/kit/reports/unpack.ts';
import { BadInput } from '../../schemas/errors.ts';
import type { TestReport } from '../../schemas/test-report.ts';
import { decodeChunks, decodeLossy } from '../../text/decode.ts';

type Bytes = AsyncIterable<Buffer>;

const CHUNK_BYTES = 256 * 1024;
const REPORT_NAME = /\.(?:xml|trx|tap)(?:\.gz)?$/i;

/** The first bytes, and then all of them again: a pipe cannot be opened twice. */
async function peek(source: Bytes): Promise<{ head: Buffer; bytes: Bytes }> {
  const rest = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await rest.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* all() {
    yield head;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return { head, bytes: all() };
}

async function whole(bytes: Bytes): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > MOST_MIB * 2 ** 20) throw new BadInput(`a test report may be up to ${MOST_MIB} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A report of an unknown format must not be misread as a log. A log in JSON has a document on each line. */
const isJsonDocument = (file: string, head: string): boolean =>
  /\.json(?:\.gz)?$/i.test(file) && /^\s*[{[]/.test(head) && !/^\s*\{.*\}\s*\n\{/.test(head);

/** Read as a terminal would, such a log is one line of which only the end shows. */
async function* refusingBareReturns(log: AsyncIterable<string>): AsyncIterable<string> {
  let [hasFeed, hasReturn] = [false, false];
  for await (const chunk of log) {
    hasFeed ||= chunk.includes('\n');
    hasReturn ||= !hasFeed && /\r./.test(chunk);
    yield chunk;
  }
  if (hasReturn && !hasFeed)
    throw new BadInput(
      'its lines end in CR alone, as a progress bar redraws itself; save it with LF or CRLF',
    );
}

/** A test report is read whole; anything else is a console log, given as a stream. */
export async function openBuildOutput(
  file: string,
  encoding?: string,
): Promise<{ report: TestReport } | { log: AsyncIterable<string> }> {
  const raw = await peek(
    file === '-' ? process.stdin : createReadStream(file, { highWaterMark: CHUNK_BYTES }),
  );
  // A failure reaches whoever reads the pipeline's last stream.
  const { head, bytes } =
    packingOf(raw.head) === 'gzip'
      ? await peek(pipeline(raw.bytes, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}))
      : raw;

  if (
    REPORT_NAME.test(file) ||
    isJsonDocument(file, decodeLossy(head)) ||
    packingOf(head) ||
    looksLikeTestReport(head)
  )
    return { report: readReports(await unpackReports([{ bytes: await whole(bytes) }]), { encoding }) };
  return { log: refusingBareReturns(decodeChunks(bytes, encoding)) };
}
