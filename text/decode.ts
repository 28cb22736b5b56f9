import { BadInput } from '../schemas/errors.ts';

const MARKS = [
  ['efbbbf', 'utf-8'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
] as const;

/** What stands in for bytes that do not fit the encoding. */
const UNREAD = '\ufffd';

/** The encoding that a byte order mark names. */
export function markedEncoding(bytes: Uint8Array): string | undefined {
  const start = Buffer.from(bytes.subarray(0, 3)).toString('hex');
  return MARKS.find(([mark]) => start.startsWith(mark))?.[1];
}

/** A byte order mark decides, then the encoding that was declared or configured, and else it is UTF-8. Nothing is guessed. */
function decoderFor(start: Uint8Array, stated: string | undefined, fatal = false) {
  try {
    return new TextDecoder(markedEncoding(start) ?? stated, { fatal });
  } catch {
    throw new BadInput(`it names the unknown encoding "${stated}"; write it in UTF-8`);
  }
}

/** For what must be read exactly or not at all. Throws `BadInput`. */
export function decode(bytes: Uint8Array, stated?: string): string {
  const decoder = decoderFor(bytes, stated, true);
  try {
    return decoder.decode(bytes);
  } catch {
    throw new BadInput(`it is not ${decoder.encoding.toUpperCase()} text`);
  }
}

/** For logs and sources, which a stray byte must not make useless. Whoever shows the text adds `unreadNote`. */
export const decodeLossy = (bytes: Uint8Array, stated?: string): string =>
  decoderFor(bytes, stated).decode(bytes);

/** The same, for a stream whose first chunk holds any byte order mark whole. */
export async function* decodeChunks(
  chunks: AsyncIterable<Uint8Array>,
  stated?: string,
): AsyncIterable<string> {
  let decoder: ReturnType<typeof decoderFor> | undefined;
  for await (const chunk of chunks) {
    decoder ??= decoderFor(chunk, stated);
    yield decoder.decode(chunk, { stream: true });
  }
  if (decoder) yield decoder.decode();
}

export const hasUnread = (text: string): boolean => text.includes(UNREAD);

/** Says so, if part of the text could not be read. `setting` is where the reader can name its encoding. */
export const unreadNote = (text: string, setting: string): string | undefined =>
  hasUnread(text)
    ? `${UNREAD} stands for bytes that are not UTF-8, or not in the encoding that ${setting} names.`
    : undefined;

/** With no byte order mark, and no CR at a line's end. */
export const withPlainLineEnds = (text: string): string => text.replace(/^\ufeff|\r(?=\n|$)/g, '');

/** A name may hold a `%` that escapes nothing, and is then left as it is. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
