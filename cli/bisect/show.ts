import { tallyOf } from '../../agents/analysis/bisect/trials.ts';
import { counted, shortCommit } from '../../text/wording.ts';
import { paint, printable } from '../terminal/output.ts';
import type { Finding, Narrowing } from './search.ts';

const MOST_HUNKS = 5;
const MOST_LINES = 40;

function record({ trials }: Finding, commit: string, outcome: 'fail' | 'pass'): string {
  const tally = tallyOf(trials, commit);
  const verb = outcome === 'fail' ? 'fails' : 'passes';
  return `${verb} ${tally[outcome]} of ${tally.pass + tally.fail} at ${shortCommit(commit)}`;
}

function showHunks({ hunks, of }: Narrowing): string[] {
  if (hunks.length === 0) return [];
  const shown = hunks.slice(0, MOST_HUNKS).flatMap(({ file, line, diff }) => {
    const lines = printable(diff).split('\n').slice(1, -1);
    const cut = lines.length > MOST_LINES ? ['…'] : [];
    return [
      '',
      paint('bold', printable(line ? `${file}:${line}` : file)),
      ...lines.slice(0, MOST_LINES),
      ...cut,
    ];
  });
  const heading =
    hunks.length < of
      ? `It passes once ${hunks.length} of the commit's ${of} hunks ${hunks.length === 1 ? 'is' : 'are'} undone:`
      : `The commit has ${counted(of, 'hunk')}${of > 1 ? ', and undoing fewer was not found to help' : ''}:`;
  const more = hunks.length > MOST_HUNKS ? ['', `${hunks.length - MOST_HUNKS} more are in --json.`] : [];
  return ['', heading, ...shown, ...more];
}

function showUnknown(finding: Finding & { verdict: 'unknown' }): string[] {
  if (finding.reason === 'stopped')
    return [`Unknown: the command ended with status ${finding.status}, and 128 or more stops the search.`];
  const cause =
    finding.reason === 'untestable'
      ? 'commits that would settle it cannot be tested'
      : 'the runs did not settle it; --max-runs allows more';
  const names = finding.candidates.map(shortCommit).join(', ');
  return [`Unknown: ${cause}.`, ...(names ? [`Not cleared, the likeliest first: ${names}`] : [])];
}

function linesOf(finding: Finding): string[] {
  const { range, trials, subject = '', narrowing } = finding;
  switch (finding.verdict) {
    case 'proved': {
      const { commit } = finding;
      const parents = range
        .parentsOf(commit)
        .map((parent) => `, and ${record(finding, parent, 'pass')}, its parent`);
      return [
        paint('bold', `Proved: ${shortCommit(commit)} ${printable(subject)}`),
        `The command ${record(finding, commit, 'fail')}${parents.join('')}.`,
        ...(narrowing ? showHunks(narrowing) : []),
      ];
    }
    case 'flaky':
      return [
        `Flaky: the command ${record(finding, range.bad, 'pass')}, the bad commit.`,
        ...(tallyOf(trials).fail > 0
          ? []
          : ['It never failed here, so the cause may also lie where you saw it fail.']),
      ];
    case 'environment':
      return [`Environment: the command ${record(finding, range.good, 'fail')}, the good commit, too.`];
    case 'unknown':
      return showUnknown(finding);
  }
}

export const showFinding = (finding: Finding): string => linesOf(finding).join('\n');
