import { REQUEST } from '../../schemas/asked-for.ts';
import { EDITOR } from '../../schemas/editor.ts';
import type { Destination } from '../../schemas/records.ts';
import type { Task } from '../store/format/label.ts';
import type { RunRecord } from '../store/journal/run-record.ts';
import { destinationsOf, openReply } from './destinations.ts';
import type { Setup } from './setup.ts';

type Run = Pick<RunRecord, 'event' | 'route'>;

/** Where a run says how it stands before it has a report: a pull request, or the issue of someone who waits for it. */
export function threadsToTell(setup: Setup, { event, route }: Run): Destination[] {
  const { component } = event.source;
  if (component === EDITOR) return [];
  return destinationsOf(setup, event, route).destinations.filter(
    ({ address: { kind } }) => kind === 'pull_request' || (kind === 'issue' && component === REQUEST),
  );
}

const prefixOf = (route: string) => `notice:${route}:`;

/** The replies that bring those comments up to date. An `occasion` opens them only once. */
export const noticesFor = (setup: Setup, run: Run, occasion: string | number): Task[] =>
  threadsToTell(setup, run).map(({ connection }) => ({
    ...openReply(run.route.id, connection),
    name: `${prefixOf(run.route.id)}${connection}:${occasion}`,
  }));

export const isNotice = ({ name, route }: Task): boolean => name.startsWith(prefixOf(route));
