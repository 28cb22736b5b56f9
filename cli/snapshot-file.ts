import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Snapshot } from '../agents/analysis/diagnose/snapshot.ts';
import { codeOf, messageOf, UsageError } from '../schemas/errors.ts';
import { parseOr } from '../schemas/parse.ts';
import { decode } from '../text/decode.ts';

const MOST_MIB = 128;
const MOST_BYTES = MOST_MIB * 2 ** 20;
const TOO_LARGE = `a snapshot may be up to ${MOST_MIB} MiB, unpacked`;

async function textOf(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
    size += chunk.length;
    if (size > MOST_BYTES) throw new Error(TOO_LARGE);
    chunks.push(chunk);
  }
  const raw = Buffer.concat(chunks);
  const bytes = raw.toString('hex', 0, 2) === '1f8b' ? gunzipSync(raw, { maxOutputLength: MOST_BYTES }) : raw;
  return decode(bytes);
}

/** Python writes gaps as NaN or Infinity, which JSON lacks. */
const withNullGaps = (json: string) => json.replace(/(?<=\d,\s{0,40})(NaN|-?Infinity)(?=\s*\])/g, 'null');

/** Plain or gzipped. "-" is standard input. */
export async function readSnapshot(file: string): Promise<Snapshot> {
  try {
    const json: unknown = JSON.parse(withNullGaps(await textOf(file)));
    const snapshot = parseOr(Snapshot, json, (problems) => new Error(`it is no snapshot: ${problems}`));
    const times = [snapshot.alert.time, ...snapshot.series.map(({ points }) => points[0]?.[0] ?? 0)];
    if (times.some((time) => time > 1e11))
      throw new Error('its times must be epoch seconds, not milliseconds');
    return snapshot;
  } catch (error) {
    const reason = codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? TOO_LARGE : messageOf(error);
    throw new UsageError(`Cannot read ${file}: ${reason}`);
  }
}

export async function writeSnapshot(file: string, snapshot: Snapshot): Promise<void> {
  const json = `${JSON.stringify(snapshot)}\n`;
  await writeFile(file, file.endsWith('.gz') ? gzipSync(json) : json, { mode: 0o600 }).catch(
    (error: unknown) => {
      throw new UsageError(`Cannot write ${file}: ${messageOf(error)}`);
    },
  );
}
