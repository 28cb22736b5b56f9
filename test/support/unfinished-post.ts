import { request } from 'node:http';

const FILLER = Buffer.alloc(25 * 2 ** 20, ' ');

/** Sends the headers and this much of a chunked body, and then stalls. The hub may hang up at any time. */
export function beginPost(url: string, headers: Record<string, string>, bytes: number) {
  const post = request(url, { method: 'POST', headers, agent: false }).on('error', () => {});
  post.flushHeaders();
  post.write(FILLER.subarray(0, bytes));
  return post;
}
