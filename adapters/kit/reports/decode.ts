import { BadInput } from '../../../schemas/errors.ts';

/** XML names its own encoding: by a byte order mark, by the width of its first character, or in its declaration. */
function encodingOf(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  const start = String.fromCharCode(...bytes.subarray(0, 200));
  const declared = /^\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)/.exec(start)?.[1];
  // A declaration that can be read bytewise is not in UTF-16, whatever it claims.
  return declared && !/^utf|ascii/i.test(declared) ? declared : 'utf-8';
}

export function decode(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding).decode(bytes);
  } catch {
    throw new BadInput(`the XML declares the unknown encoding "${encoding}"; write it in UTF-8`);
  }
}

/** For a log, or the start of a file of unknown format: UTF-16 if it looks so, and else UTF-8. */
export function decodeLoosely(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  return new TextDecoder(encoding.startsWith('utf-16') ? encoding : 'utf-8').decode(bytes);
}
