import { composeComment } from '../../hub/pipeline/replies/comment.ts';
import { ProjectSettings } from '../../schemas/config/project.ts';
import { Report, type ReportInput } from '../../schemas/report.ts';

export const SIGNAL = new AbortController().signal;

/** An adapter's connection named `code`, for calling it as the hub would. */
export const connect = (adapter: any, settings: object): any =>
  adapter.connect(adapter.settings.parse(settings), { name: 'code' });

export const projectOn = (name: string) => ({
  ...ProjectSettings.parse({ repo: { url: 'shop.git', forge: 'code', name } }),
  name: 'shop',
});

export const threadOf = (repository: string, number: number) => ({
  address: { kind: 'pull_request', repository, number },
  marker: 'a'.repeat(32),
  project: undefined,
  signal: SIGNAL,
});

export const eventWith = (refs: object, type = 'test_result'): any => ({
  type,
  trace_id: 'c'.repeat(32),
  title: 'An event',
  source: { component: 'jenkins', connection: 'ci' },
  refs,
  from_fork: false,
});

export function replyWith(input: ReportInput, event = eventWith({})) {
  const section = { agent: 'mine', event, report: Report.parse(input), traceUrl: undefined };
  return {
    ...section,
    id: 'reply',
    signal: SIGNAL,
    document: (room: number) => composeComment([section], room),
  };
}
