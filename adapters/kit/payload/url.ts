/** A link from a payload, if it is one that a browser may follow. */
export function webUrl(text: string | null | undefined): URL | undefined {
  const url = URL.parse(text ?? '');
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}
