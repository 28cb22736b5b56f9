import type { TestResultEvent } from '../../schemas/events.ts';
import type { Hub } from '../kit/agent.ts';

/** Why the tests were refused a run, in words that strangers may read. */
export function whyNoRun({ refs, from_fork }: TestResultEvent, hub: Hub): string {
  if (!refs.commit) return 'the build names no commit';
  if (hub.has('run_command')) return 'the project has no working sandbox, or its repository lacks the commit';
  return from_fork
    ? `the commit is from a fork, so a maintainer must first comment \`/signalbox allow ${refs.commit}\``
    : 'this agent may not run the code';
}
