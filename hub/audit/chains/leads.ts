import type { Commit } from '../../../schemas/tools/repository.ts';
import { shortCommit } from '../../../text/wording.ts';
import { traitsOf } from '../../basics/event-types.ts';
import { mentionsOf, type RefKind } from '../../store/index/refs.ts';
import type { Subject } from '../../store/journal/subject.ts';
import { type Commits, namedBy } from './commits.ts';

const SUSPECTS_FOLLOWED = 3;
const COMMITS_OF_A_PULL_REQUEST = 20;
const COMMITS_THAT_NAME = 30;

/** A reason to look at other traces. */
export interface Lead {
  /** One trace, or those with a reference. */
  to: string | [RefKind, string];
  /** Of several traces: link them one after another, link each to the subject, or take only the earliest. */
  take?: 'row' | 'each' | 'first';
  why: string;
  /** Show what it finds, but go no further from there. */
  isWeak?: boolean;
  /** Said when it finds nothing. */
  otherwise?: string;
}

/** From the event's own references. */
export function referenceLeads({ event }: Subject): Lead[] {
  const { commit, pull_request, issue, build } = event.refs;
  const leads: Lead[] = [];
  if (pull_request && event.project)
    leads.push({
      to: ['pull_request', String(pull_request.number)],
      take: 'row',
      why: `both belong to pull request #${pull_request.number}`,
    });
  if (build) {
    const name = `${build.job}#${build.number}`;
    leads.push({ to: ['build', name], take: 'row', why: `both are about the build ${name}` });
  }
  if (commit) {
    leads.push(
      { to: ['commit', commit], take: 'row', why: `both are about commit ${shortCommit(commit)}` },
      { to: ['suspect', commit], take: 'each', why: `a report suspects commit ${shortCommit(commit)}` },
    );
  }
  const mentionWhy = (key: string) => `a pull request's title or a branch names ${key}`;
  if (issue) {
    leads.push(
      { to: ['issue', issue.key], take: 'row', why: `both are about the issue ${issue.key}` },
      { to: ['mention', issue.key], take: 'each', why: mentionWhy(issue.key) },
    );
  }
  return [...leads, ...mentionsOf(event).map((key): Lead => ({ to: ['issue', key], why: mentionWhy(key) }))];
}

/** Only a report's best suspect is followed further. */
export async function suspectLeads(subject: Subject, commits: Commits): Promise<Lead[]> {
  const leads: Lead[] = [];
  for (const { agent, commit, rank } of subject.suspects.filter(
    (suspect) => suspect.rank < SUSPECTS_FOLLOWED,
  )) {
    const why = `${agent} suspects commit ${shortCommit(commit)}`;
    leads.push({ to: ['commit', commit], why, isWeak: rank > 0 });
    if (rank > 0) continue;
    // No event need be about that very commit, and then its message and its other accusers lead on.
    const found = await commits.one(subject, commit);
    leads.push(...found.flatMap((each) => leadsIn(each, `${why}, whose message`)), {
      to: ['suspect', commit],
      take: 'each',
      why: `the reports of both suspect commit ${shortCommit(commit)}`,
    });
  }
  return leads;
}

export function leadsIn(
  commit: Commit,
  source = `the message of commit ${shortCommit(commit.commit)}`,
): Lead[] {
  const { traces, issues, pullRequest } = namedBy(commit);
  return [
    ...traces.map((trace): Lead => ({ to: trace, why: `${source} is tagged [MCP:${trace}]` })),
    ...issues.map((key): Lead => ({ to: ['issue', key], why: `${source} names ${key}` })),
    ...(pullRequest
      ? [
          {
            to: ['pull_request', pullRequest],
            why: `${source} names pull request #${pullRequest}`,
          } satisfies Lead,
        ]
      : []),
  ];
}

/** From the messages of the subject's own commits. */
export async function messageLeads(subject: Subject, commits: Commits): Promise<Lead[]> {
  const { commit, pull_request } = subject.event.refs;
  if (!commit) return [];
  const after = pull_request?.base_commit;
  const own = after
    ? await commits.log(subject, { rev: commit, after, limit: COMMITS_OF_A_PULL_REQUEST })
    : await commits.one(subject, commit);
  return own?.flatMap((found) => leadsIn(found)) ?? [];
}

/** From the commits whose messages name the subject, as a fix names the alert that it answers. */
export async function namingLeads(subject: Subject, commits: Commits): Promise<Lead[]> {
  const { trace, event } = subject;
  const { ownIssue: key, ownPullRequest } = traitsOf(event);
  const number = ownPullRequest?.toString();
  const mentions = [trace, key, number && `(#${number})`].filter((text) => text !== undefined);

  const found = (await commits.log(subject, { mentions, limit: COMMITS_THAT_NAME })) ?? [];
  return found.flatMap((commit): Lead[] => {
    const named = namedBy(commit);
    let how: string | undefined;
    if (named.traces.includes(trace)) how = `is tagged [MCP:${trace}]`;
    else if (key && named.issues.includes(key)) how = `names ${key}`;
    else if (number && named.pullRequest === number) how = `names pull request #${number}`;
    if (!how) return [];

    const short = shortCommit(commit.commit);
    const why = `the message of commit ${short} ${how}`;
    return [
      {
        to: ['commit', commit.commit],
        why,
        otherwise: named.traces.includes(trace)
          ? `Commit ${short} ${how}, but no event is about it.`
          : undefined,
      },
      {
        to: ['suspect', commit.commit],
        take: 'each',
        why: `a report suspects commit ${short}, whose message ${how}`,
      },
    ];
  });
}
