import { BadInput } from '../../../schemas/errors.ts';
import { TraceId } from '../../../schemas/names.ts';
import type { RefKind } from '../../store/index/refs.ts';

/** What someone is looking for. A text can mean more than one thing: `1234567` is a pull request or a commit. */
export interface Sought {
  trace?: string;
  refs: [RefKind, string][];
}

const PULL_REQUEST =
  /^(?:[#!]|(?:PR|MR)[ #!-]{0,2}|https?:\/\/\S+\/(?:pulls?|merge_requests)\/)?(\d{1,9})(?:\/\S*)?$/i;
const ISSUE = /^(?:https?:\/\/\S+\/browse\/)?([a-z]\w*-\d+)$/i;
const COMMIT = /^[0-9a-f]{7,64}$/i;
const BUILD = /^([^#]*[^#\s]) ?#(\d{1,9})$/;

/** The index holds only keyed hashes, so a search is for a whole name, never for a part of one. */
export function parseSearch(text: string): Sought {
  const query = text.trim();
  if (TraceId.safeParse(query.toLowerCase()).success) return { trace: query.toLowerCase(), refs: [] };

  const pullRequest = PULL_REQUEST.exec(query)?.[1];
  const issue = ISSUE.exec(query)?.[1]?.toUpperCase();
  const [, job, build] = BUILD.exec(query) ?? [];
  const refs: Sought['refs'] = [];
  if (pullRequest) refs.push(['pull_request', String(Number(pullRequest))]);
  if (issue) refs.push(['issue', issue], ['mention', issue]);
  if (COMMIT.test(query)) refs.push(['commit', query.toLowerCase()], ['suspect', query.toLowerCase()]);
  if (job) refs.push(['build', `${job}#${Number(build)}`]);
  if (refs.length > 0) return { refs };
  throw new BadInput(
    'give a trace id, an issue key (SHOP-12), a pull request (#34), a commit (7 digits or more) or a build (shop/main#56)',
  );
}
