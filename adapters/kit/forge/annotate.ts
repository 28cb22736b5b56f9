import { Refused } from '../../../schemas/errors.ts';
import type { Reply } from '../../../schemas/ports/reply.ts';
import { type Finding, Severity } from '../../../schemas/report.ts';
import { counted } from '../../../text/wording.ts';
import { renderMarkdown } from '../markup/markdown.ts';
import { withoutRepeats } from './fingerprints.ts';
import type { ChangedFile, Forge, Review } from './forge.ts';
import { marked, markOf } from './marker.ts';
import { type Note, noteOf } from './notes.ts';
import type { OwnComments, PullRequestThread } from './own-comments.ts';
import { wasAnswered } from './rest.ts';

const MOST_PER_REPORT = 20;
const MOST_PER_PULL_REQUEST = 60;

const gravity = ({ severity }: Finding) => Severity.options.indexOf(severity);

/** GitLab and Gitea answer 500 to some anchors, and would do so at every attempt. */
const isRejection = (error: unknown) => error instanceof Refused || wasAnswered(error, 500);

/** The gravest first. */
async function notesOn(files: AsyncIterable<ChangedFile>, forge: Forge, findings: Finding[], commit: string) {
  const { FileDiff } = await import('./anchors.ts');
  const wanted = new Set(findings.map(({ file }) => file));
  const diffs = new Map<string | undefined, InstanceType<typeof FileDiff>>();
  for await (const file of files) {
    if (wanted.has(file.path)) diffs.set(file.path, new FileDiff(file));
    if (diffs.size === wanted.size) break;
  }
  const notes = findings
    .toSorted((a, b) => gravity(b) - gravity(a))
    .flatMap((finding) => {
      const diff = diffs.get(finding.file);
      return (diff && noteOf(forge, finding, diff, commit)) ?? [];
    });
  return [...new Map(notes.map((note) => [note.fingerprint, note])).values()];
}

/** A review's own text cannot be deleted as its notes can, so it holds their fingerprints too. */
function reviewOf(notes: Note[], marker: string, agent: string, commit: string): Review {
  const text = `Signalbox ${agent}: ${counted(notes.length, 'new finding')}.`;
  const summary = renderMarkdown([{ type: 'paragraph', content: [{ type: 'text', text }] }]);
  const fingerprints = notes.map(({ fingerprint }) => fingerprint);
  return {
    commit,
    body: marked(summary, marker, fingerprints),
    notes: notes.map(({ anchor, markdown, fingerprint }) => ({
      anchor,
      body: marked(markdown, marker, [fingerprint]),
    })),
  };
}

/** Puts a review's findings on their lines, each once in the life of a pull request. */
export async function annotate(forge: Forge, own: OwnComments, thread: PullRequestThread, reply: Reply) {
  const { event, report, agent } = reply;
  const findings = report.findings.filter(({ file, line }) => file && line);
  if (event.type !== 'review_code' || !event.refs.commit || findings.length === 0) return;

  const { number } = thread.address;
  const repository = forge.repository(thread.address.repository, thread.signal);
  const { headCommit } = await repository.pullRequest(number);
  // After another push the line numbers mean other lines, and that push has its own review.
  if (!headCommit.startsWith(event.refs.commit)) return;

  const notes = await notesOn(repository.changedFiles(number), forge, findings, headCommit);
  // Notes have a marker of their own, so that none is ever taken for a double of the comment.
  const marker = `${thread.marker}/notes`;
  const unposted = async () => {
    const texts = await own.among(repository.reviewTexts(number), { ...thread, marker });
    const earlier = new Set(texts.flatMap(({ body }) => markOf(body)?.fingerprints ?? []));
    const room = Math.max(0, MOST_PER_PULL_REQUEST - earlier.size);
    return withoutRepeats(notes.slice(0, MOST_PER_REPORT), earlier).slice(0, room);
  };
  const isPosted = (some: Note[]) =>
    repository.addReview(number, reviewOf(some, marker, agent, headCommit)).then(
      () => true,
      (error: unknown) => {
        if (isRejection(error)) return false;
        throw error;
      },
    );

  const fresh = await unposted();
  if (fresh.length === 0 || (await isPosted(fresh))) return;
  // The forge rejects a whole review for one anchor that it dislikes, and does not say which.
  for (const note of await unposted()) await isPosted([note]);
}
