const DECLARATION = /^\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)/;

/** The encoding that XML names for itself: by the width of its first "<", or in its declaration. */
export function declaredEncoding(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 200));
  if (start.startsWith('<\0')) return 'utf-16le';
  if (start.startsWith('\0<')) return 'utf-16be';
  const declared = DECLARATION.exec(start)?.[1];
  // A declaration that can be read bytewise is not in UTF-16, whatever it claims.
  return declared && /^utf|ascii/i.test(declared) ? 'utf-8' : declared;
}
