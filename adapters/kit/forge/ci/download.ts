import { Refused } from '../../../../schemas/errors.ts';
import { HttpClient, type HttpOptions } from '../../http/client.ts';
import { webUrl } from '../../payload/url.ts';
import type { Rest } from '../rest.ts';

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 3;

/** Reads a file of the API. The caller must read it to its end, or break out of it. */
export type Download = (rest: Rest, path: string, signal: AbortSignal) => Promise<AsyncIterable<Buffer>>;

/** A forge sends us on to its storage with a signed link. That is another party, so our credential stays behind. */
export const downloader =
  ({ service, url, caFile, timeout }: HttpOptions): Download =>
  async (rest, path, signal) => {
    let from = new URL(url);
    let answer = await rest.stream({ path, accept: REDIRECTS });
    for (let count = 1; REDIRECTS.includes(answer.status); count++) {
      for await (const _ of answer.body) break;
      const to = webUrl(String(answer.headers.location));
      if (!to || count > MOST_REDIRECTS || (from.protocol === 'https:' && to.protocol !== 'https:'))
        throw new Refused(`${service} redirected a download too often, or to a place that is not safe`);
      const storage = new HttpClient({ service: `${service}'s storage`, url: to.href, caFile, timeout });
      answer = await storage.stream({ accept: REDIRECTS, signal });
      from = to;
    }
    return answer.body;
  };
