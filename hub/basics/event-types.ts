/** All that makes the way of an event differ by its type. Only what exists for one type, such as the tests' history, names it elsewhere. */
import type { DraftEvent, EventType, IncidentEvent } from '../../schemas/events.ts';

export type AlertGroup = Pick<IncidentEvent, 'status' | 'labels' | 'alerts'>;

interface Traits {
  /** The issue or pull request that the event is, and not just refers to. */
  ownIssue?: string;
  ownPullRequest?: number;
  /** Text besides its branch's name in which people name issues. */
  mentionsIn?: string;
  /** The key of an issue that is never quoted outside itself. */
  restrictedIssue?: string;
  /** Alerts are limited as storms, and answered in the project's `incidentsTo`. */
  group?: AlertGroup;
  /** Only the forge knows its pull request, and whether it is for the newest commit. So numbers alone do not order it. */
  needsForge?: true;
  /** Within its series it supersedes only the events of this line. With none, it supersedes nothing. */
  line: string | number | undefined;
  /** How what was said before can be news again. */
  comesBack?: 'restated' | 'pushed';
  /** How many of its series' latest runs it takes to tell that. */
  runsRecalled: number;
  /** Why nobody can ask another agent to work on it. */
  whyNoRequest?: string;
}

type DraftOf = { [Type in EventType]: Extract<DraftEvent, { type: Type }> };

const USUAL = { line: '', runsRecalled: 1 };

const TRAITS: { [Type in EventType]: (event: DraftOf[Type]) => Traits } = {
  test_result: ({ result, refs }) => ({
    needsForge: true,
    // One job may build many pull requests, and an aborted build has no verdict to put in another's place.
    line: result === 'aborted' ? undefined : (refs.pull_request?.number ?? refs.branch ?? refs.commit),
    runsRecalled: 0,
    whyNoRequest: result === 'failed' ? undefined : 'that build did not fail',
  }),
  issue_created: ({ issue: { key, restricted } }) => ({
    ownIssue: key,
    restrictedIssue: restricted ? key : undefined,
    ...USUAL,
  }),
  incident_analysis: (group) => ({ group, comesBack: 'restated', line: '', runsRecalled: 20 }),
  review_code: ({ title, refs }) => ({
    ownPullRequest: refs.pull_request?.number,
    mentionsIn: title,
    comesBack: 'pushed',
    ...USUAL,
  }),
  deployment: () => USUAL,
  code_request: () => USUAL,
  lint_result: () => USUAL,
};

export const traitsOf = <Type extends EventType>(event: DraftOf[Type] & { type: Type }): Traits =>
  TRAITS[event.type](event);
