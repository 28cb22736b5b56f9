import type { Address } from '../../../schemas/address.ts';
import type { Project } from '../../../schemas/config/project.ts';
import type { Event } from '../../../schemas/events.ts';
import type { Origin, Report } from '../../../schemas/report.ts';
import type { Setup } from '../setup.ts';

/** A repository counts as public unless its forge has said otherwise. */
export const isReadByStrangers = (address: Address, event: Event, project: Project | undefined): boolean =>
  (address.kind === 'pull_request' || address.kind === 'commit') &&
  event.visibility !== 'private' &&
  !project?.publicDetails;

const isFromRepository = ({ origin }: { origin?: Origin }) => origin === 'repository';

/** The verdict and what the repository shows anyway: no log text, internal host or link. */
export function forStrangers({
  summary: _summary,
  tally: _tally,
  if_quiet: _quiet,
  workings: _workings,
  ...report
}: Report): Report {
  return {
    ...report,
    findings: report.findings
      .filter(isFromRepository)
      .map(({ suggestion, ...finding }) =>
        (suggestion?.origin ?? 'repository') === 'repository' ? { ...finding, suggestion } : finding,
      ),
    evidence: report.evidence.filter(isFromRepository).map(({ url: _url, ...evidence }) => evidence),
    suggestions: report.suggestions.filter(isFromRepository),
    suspects: [],
  };
}

/** Where a project's incidents go on a connection. A tracker's projects have readers of their own. */
export function placeOn(setup: Setup, connection: string, project: Project | undefined): string {
  const readers = project?.claims?.get(setup.connectionName(connection))?.readers;
  return JSON.stringify([setup.names.idOf('connections', connection), readers]);
}
