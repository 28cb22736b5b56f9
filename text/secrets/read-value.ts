import { matchAt } from './secret.ts';
import type { Setting } from './values.ts';

/** Inside JSON or a shell's string, the quotes are escaped. */
const QUOTED = /(?:[brR@](?=["']))?(\\?["'`])((?:(?!\1)[^\n]){0,4000})\1/y;
/** Up to the next parameter of a URL or list, or the end of the statement or element. */
const BARE = /(?:(?![&,][\w.-]{1,40}[=:]|&amp;|\]\]>)[^\s"'`\\<;\p{Cc}]){0,4000}/uy;
const CLOSING = /[,.:)\]}]{1,8}$/;

export interface Value {
  text: string;
  start: number;
  end: number;
  setting: Setting;
}

/** Reads the value that begins at `index`. `bare` is the setting that it has if it is not quoted. */
export function valueAt(text: string, index: number, bare: Setting): Value {
  const [, quote, quoted] = matchAt(QUOTED, text, index) ?? [];
  if (quote && quoted !== undefined) {
    const start = text.indexOf(quote, index) + quote.length;
    return { text: quoted, start, end: start + quoted.length, setting: bare === 'plain' ? bare : 'quoted' };
  }
  const value = (matchAt(BARE, text, index)?.[0] ?? '').replace(CLOSING, '');
  const end = index + value.length;
  // `password=hashed,` and `f(password=hashed)` are code, whatever else they look like.
  return { text: value, start: index, end, setting: /[,)]/.test(text.charAt(end)) ? 'unknown' : bare };
}
