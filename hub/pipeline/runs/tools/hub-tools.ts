import { isAskedFor } from '../../../../schemas/asked-for.ts';
import type { Event } from '../../../../schemas/events.ts';
import type { ToolHandlers } from '../../../../schemas/ports/tools.ts';
import { now, ofKind } from '../../../../schemas/records.ts';
import type { TestCase } from '../../../../schemas/test-report.ts';
import { traitsOf } from '../../../basics/event-types.ts';
import { isFromStranger } from '../../../policy/limits/strangers.ts';
import type { Setup } from '../../../policy/setup.ts';
import type { Index } from '../../../store/index/index.ts';
import { refOf } from '../../../store/index/refs.ts';
import type { Journal } from '../../../store/journal/journal.ts';
import { fullestEventIn } from '../../../store/journal/run-record.ts';
import type { Keyring } from '../../../store/keys/keyring.ts';
import type { State } from '../../../store/state/state.ts';
import { productionToolsOf } from './production-tools.ts';
import type { Toolbox } from './toolbox.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
  toolbox: Toolbox;
}

/** Rarest first, which is the order that the index wants. */
const HISTORY_REFS = ['commit', 'alertname', 'job', 'branch', 'service'] as const;

const nameOnly = ({ details: _details, output: _output, ...test }: TestCase): TestCase => test;

function withoutBulk(event: Event): Event {
  switch (event.type) {
    case 'test_result': {
      const { log: _log, tests, ...rest } = event;
      return {
        ...rest,
        tests: tests && {
          ...tests,
          outcomes: undefined,
          failures: tests.failures.map(nameOnly),
          flaky: tests.flaky.map(nameOnly),
        },
      };
    }
    case 'incident_analysis':
      return { ...event, alerts: event.alerts.slice(0, 1) };
    case 'review_code':
      return { ...event, diff: undefined };
    default:
      return event;
  }
}

export function hubTools(parts: Parts): ToolHandlers {
  const { index, journal, keyring } = parts;

  /** A stranger's build or an event that someone asked for is no evidence, and a restricted issue is never quoted outside itself. */
  async function isQuotable(event: Event): Promise<boolean> {
    if (isAskedFor(event) || traitsOf(event).restrictedIssue) return false;
    return !(await isFromStranger(parts, event, parts.setup.project(event.project)));
  }

  async function entryOf(trace: string) {
    const records = await journal.read(trace, ['event', 'dispatch', 'report', 'delivery']);
    const event = fullestEventIn(records);
    if (!event || !(await isQuotable(event))) return [];
    return {
      event: withoutBulk(event),
      reports: ofKind(records, 'report').map(({ agent, report }) => ({
        ...report,
        agent,
        workings: undefined,
      })),
      reply_urls: ofKind(records, 'delivery').flatMap(({ url }) => url ?? []),
    };
  }

  return {
    ...productionToolsOf(parts),

    clock: async () => ({ now: now() }),

    project: async (_, { project }) => ({
      has_repository: project?.repo !== undefined,
      services: project?.services ?? {},
      known_causes: project?.knownCauses ?? [],
      allows_reruns: project?.gate && project.gate.rerunsPerDay > 0,
    }),

    async history({ type, status, since, limit, ...wanted }, { event }) {
      // Events of no project come from anyone, and have nothing to do with each other.
      if (event.project === undefined) return { entries: [] };
      const refs = HISTORY_REFS.flatMap((kind) =>
        wanted[kind] === undefined ? [] : refOf(keyring, kind, wanted[kind]),
      );
      const traces = index.traces
        .find({
          projects: parts.setup.names.allOf('projects', event.project),
          type,
          status,
          refs,
          since: since ? Date.parse(since) : undefined,
          limit: limit + 1,
        })
        .filter(({ trace }) => trace !== event.trace_id)
        .slice(0, limit);
      const entries = (await Promise.all(traces.map(({ trace }) => entryOf(trace)))).flat();
      return { entries: entries.filter((entry) => !(wanted.branch && entry.event.refs.pull_request)) };
    },
  };
}
