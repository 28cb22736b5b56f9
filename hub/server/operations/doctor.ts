import type { NatsConnection } from '@nats-io/transport-node';
import { z } from 'zod';
import { Check } from '../../../schemas/ports/adapter.ts';
import { ofKind } from '../../../schemas/records.ts';
import { counted } from '../../../text/wording.ts';
import type { Chores } from '../../basics/chores.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import { requireWholeHub } from '../../policy/access/whole-hub.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Feature } from '../feature.ts';
import { whyNotReady } from '../http/readiness.ts';
import { operation } from '../operation.ts';

interface Parts {
  setup: Setup;
  chores: Chores;
  nats: NatsConnection;
  store: Store;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
}

const RECENT_TRACES = 200;

function agentChecks({ agents, setup }: Pick<Parts, 'setup' | 'agents'>): Check[] {
  const routed = new Set([
    ...setup.routes.configured.map(({ agent }) => agent),
    ...setup.routes.byDefault(agents.declarations()).map(({ name }) => name),
  ]);
  return agents
    .status()
    .filter(({ name }) => routed.has(name) || setup.config.agents[name])
    .map(({ name, replicas, grant, down }) => {
      const subject = `agent ${name}`;
      if (grant?.refusal) return { subject, ok: false, detail: `refused, because ${grant.refusal}` };
      if (replicas === 0)
        return {
          subject,
          ok: false,
          detail: `not running, so its events wait${down ? `: ${down}` : ''}`,
        };
      const lacking = grant?.unsupported.map(({ capability }) => capability).join(', ');
      return {
        subject,
        ok: true,
        detail: `${counted(replicas, 'replica')}${lacking ? `, working without ${lacking}` : ''}`,
      };
    });
}

async function unpostedReports({ index, journal }: Pick<Parts, 'index' | 'journal'>): Promise<Check[]> {
  const examples = new Map<string, string>();
  for (const { trace } of index.traces.find({ limit: RECENT_TRACES })) {
    // A damaged trace is for `audit verify` to report.
    const records = await journal.read(trace, ['report']).catch(() => []);
    for (const { report, undeliverable = [] } of ofKind(records, 'report')) {
      if (!report.all_clear && !report.silent)
        for (const reason of undeliverable) examples.set(reason, trace);
    }
  }
  return [...examples].map(([reason, trace]) => ({
    subject: 'recent replies',
    ok: false,
    detail: `trace ${trace} was not posted: ${reason}`,
  }));
}

function deadLetterCheck({ index }: Pick<Parts, 'index'>): Check {
  const { length } = index.tasks.inState('dead');
  return {
    subject: 'dead letters',
    ok: length === 0,
    detail: length === 0 ? 'none' : `${length}; see "signalbox dead-letters list"`,
  };
}

const choreChecks = ({ chores, setup }: Pick<Parts, 'setup' | 'chores'>): Check[] =>
  [...chores.failing].map(([name, reason]) => ({
    subject: 'upkeep',
    ok: false,
    detail: `cannot ${name}: ${setup.redact(reason)}`,
  }));

/** The journal loses only its beginning, so one unfinished trace keeps all that came after it. */
function heldExpiry({ index, setup }: Pick<Parts, 'setup' | 'index'>): Check[] {
  const oldest = index.tasks
    .heads()
    .find(({ since }) => Date.now() - since >= setup.config.journal.retention);
  if (!oldest) return [];
  const detail = `nothing expires while trace ${oldest.trace} waits for the route "${oldest.route}"; let that run, or purge it`;
  return [{ subject: 'retention', ok: false, detail }];
}

/** What only a running hub knows of its health. */
export function doctor(parts: Parts, features: Feature[]): Feature {
  const checks = operation({
    method: 'GET',
    path: '/checks',
    summary: "Check the hub's own health",
    permission: 'administer',
    input: z.object({}),
    output: z.object({ checks: z.array(Check) }),
    async run(_, principal) {
      requireWholeHub(principal);
      const unready = await whyNotReady(parts);
      if (unready) return { checks: [{ subject: 'hub', ok: false, detail: unready }] };
      const others = await Promise.all([
        unpostedReports(parts),
        ...features.map((feature) => feature.checks?.() ?? []),
      ]);
      const hub = { subject: 'hub', ok: true, detail: `ready, on NATS ${parts.nats.info?.version}` };
      return {
        checks: [
          hub,
          ...agentChecks(parts),
          deadLetterCheck(parts),
          ...choreChecks(parts),
          ...heldExpiry(parts),
          ...others.flat(),
        ],
      };
    },
  });
  return { operations: [checks] };
}
