import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { BadInput, messageOf } from '../../../schemas/errors.ts';
import { oneLine } from '../../../text/wording.ts';

export const MOST_MIB = 100;
const MOST_MEMBERS = 20_000;
/** Enough for a gzipped report in a gzipped tar in a zip. */
const MOST_LAYERS = 4;

export interface NamedBytes {
  /** Left out for a request's raw body. */
  name?: string;
  bytes: Buffer;
  /** It came out of an archive, which may hold anything beside reports. */
  isMember?: boolean;
}

type Packing = 'gzip' | 'zip' | 'tar';
type Member = { name: string; content: AsyncIterable<Uint8Array> };

export function packingOf(head: Buffer): Packing | undefined {
  if (head.toString('hex', 0, 2) === '1f8b') return 'gzip';
  if (['504b0304', '504b0506'].includes(head.toString('hex', 0, 4))) return 'zip';
  return ['ustar\0', 'ustar '].includes(head.toString('latin1', 257, 263)) &&
    head.subarray(0, 257).includes(0)
    ? 'tar'
    : undefined;
}

async function* zipMembers(bytes: Buffer): AsyncIterable<Member> {
  const { fromBufferPromise } = await import('yauzl');
  const zip = await fromBufferPromise(bytes);
  for await (const entry of zip.eachEntry())
    yield { name: entry.fileName, content: await zip.openReadStreamPromise(entry) };
}

async function* tarMembers(bytes: Buffer): AsyncIterable<Member> {
  if (bytes.subarray(-512).some(Boolean)) throw new Error('it is cut short');
  const archive = (await import('tar-stream')).extract();
  archive.end(bytes);
  for await (const entry of archive) {
    if (entry.header.type === 'file')
      yield { name: entry.header.name, content: entry as AsyncIterable<Uint8Array> };
    else entry.resume();
  }
}

/** Opens gzip, zip and tar in memory. All that one `Unpacker` opens shares its limits, and nothing is written to disk. */
export class Unpacker {
  #bytes = 0;
  #members = 0;

  async filesIn(file: NamedBytes, layer = 1): Promise<NamedBytes[]> {
    const packing = packingOf(file.bytes);
    if (!packing) return [file];
    if (layer > MOST_LAYERS) throw new BadInput(`archives are nested deeper than ${MOST_LAYERS} levels`);
    const inside = await this.#open(file, packing).catch((error: unknown) => {
      if (error instanceof BadInput) throw error;
      throw new BadInput(
        `the ${packing} file ${file.name ? `${oneLine(file.name)} ` : ''}cannot be read: ${oneLine(messageOf(error))}`,
      );
    });
    const files: NamedBytes[][] = [];
    for (const each of inside) files.push(await this.filesIn(each, layer + 1));
    return files.flat();
  }

  async #open(file: NamedBytes, packing: Packing): Promise<NamedBytes[]> {
    if (packing === 'gzip') {
      const bytes = await this.#collect(createGunzip({ chunkSize: 256 * 1024 }).end(file.bytes));
      return [{ ...file, name: file.name?.replace(/\.gz$/i, ''), bytes }];
    }
    const members: NamedBytes[] = [];
    for await (const { name, content } of (packing === 'zip' ? zipMembers : tarMembers)(file.bytes)) {
      if (++this.#members > MOST_MEMBERS)
        throw new BadInput(`archives may hold up to ${MOST_MEMBERS.toLocaleString('en')} files`);
      // A tar is no smaller than its members, and was counted itself.
      const bytes = packing === 'tar' ? await buffer(content) : await this.#collect(content);
      members.push({ name: file.isMember ? `${file.name}/${name}` : name, bytes, isMember: true });
    }
    return members;
  }

  async #collect(content: AsyncIterable<Uint8Array>): Promise<Buffer> {
    const chunks: Uint8Array[] = [];
    for await (const chunk of content) {
      this.#bytes += chunk.length;
      if (this.#bytes > MOST_MIB * 2 ** 20) throw new BadInput(`packed files may hold up to ${MOST_MIB} MiB`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }
}
