import { prose } from '../../../schemas/document.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { ParsedArguments, ToolResult } from '../../../schemas/tools/index.ts';
import { clip, oneLine } from '../../../text/wording.ts';
import { renderMarkdown, WORD_JOINER } from '../markup/markdown.ts';
import { renderWithin } from '../markup/within.ts';
import type { Forge, Repository } from './forge.ts';
import { marked, OWN_PULL_REQUEST } from './marker.ts';
import { first } from './rest.ts';

/** A title and a description can become a commit message, where "fixes #1" closes an issue even between backticks. */
const unlinked = (text: string) =>
  text.replace(/@(?=\w)|([#!]|\bGH-|\/(issues|pulls?|work_items)\/)(?=\d)/gi, `$&${WORD_JOINER}`);

function descriptionOf(text: string, limit: number): string {
  const content = (room: number) => prose(unlinked(clip(text, room)));
  return renderWithin(
    limit,
    { document: (room) => [{ type: 'paragraph', content: content(room) }] },
    (document) => marked(renderMarkdown(document), OWN_PULL_REQUEST),
  );
}

export async function openPullRequest(
  forge: Forge,
  repository: Repository,
  { head, title, body, draft, ...wanted }: ParsedArguments<'open_pull_request'>,
): Promise<ToolResult<'open_pull_request'>> {
  const alreadyOpen = async () => {
    const pull = await first(repository.openPullRequests(), (each) => each.branch === head && !each.fromFork);
    return pull && { number: pull.number, url: pull.url, created: false };
  };
  const existing = await alreadyOpen();
  if (existing) return existing;

  const base = wanted.base ?? (await repository.describe()).defaultBranch;
  if (!base) throw new Refused('the repository has no default branch, so name the base');
  try {
    const { number, url } = await repository.propose({
      head,
      base,
      title: oneLine(unlinked(title)),
      body: descriptionOf(body, forge.longestComment),
      draft,
    });
    return { number, url, created: true };
  } catch (error) {
    // Another run may have been quicker, or the forge stored ours and then failed to say so.
    const stored = await alreadyOpen();
    if (stored) return stored;
    throw error;
  }
}
