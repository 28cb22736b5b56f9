import { z } from 'zod';
import { Check } from '../../schemas/ports/adapter.ts';
import { ofKind } from '../../schemas/records.ts';
import { counted } from '../../schemas/text.ts';
import { requireWholeHub } from '../access/whole-hub.ts';
import { operation } from '../api/operation.ts';
import type { Core, Feature } from '../core.ts';
import { whyNotReady } from '../http/readiness.ts';

const RECENT_TRACES = 200;

function agentChecks({ agents, site }: Core): Check[] {
  const routed = new Set([
    ...site.routes.configured.map(({ agent }) => agent),
    ...site.routes.byDefault(agents.declarations()).map(({ name }) => name),
  ]);
  return agents
    .status()
    .filter(({ name }) => routed.has(name) || site.config.agents[name])
    .map(({ name, replicas, grant }) => {
      const subject = `agent ${name}`;
      if (grant?.refusal) return { subject, ok: false, detail: `refused, because ${grant.refusal}` };
      if (replicas === 0)
        return {
          subject,
          ok: false,
          detail: "not running, so its events wait; the hub's log says why it stopped",
        };
      const lacking = grant?.unsupported.map(({ capability }) => capability).join(', ');
      return {
        subject,
        ok: true,
        detail: `${counted(replicas, 'replica')}${lacking ? `, working without ${lacking}` : ''}`,
      };
    });
}

async function unpostedReports({ index, journal }: Core): Promise<Check[]> {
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

function deadLetterCheck({ index }: Core): Check {
  const { length } = index.tasks.inState('dead');
  return {
    subject: 'dead letters',
    ok: length === 0,
    detail: length === 0 ? 'none' : `${length}; see "signalbox dead-letters list"`,
  };
}

const choreChecks = ({ chores, site }: Core): Check[] =>
  [...chores.failing].map(([name, reason]) => ({
    subject: 'upkeep',
    ok: false,
    detail: `cannot ${name}: ${site.redact(reason)}`,
  }));

/** The journal loses only its beginning, so one unfinished trace keeps all that came after it. */
function heldExpiry({ index, site }: Core): Check[] {
  const oldest = index.tasks.heads().find(({ since }) => Date.now() - since >= site.config.journal.retention);
  if (!oldest) return [];
  const detail = `nothing expires while trace ${oldest.trace} waits for the route "${oldest.route}"; let that run, or purge it`;
  return [{ subject: 'retention', ok: false, detail }];
}

/** What only a running hub knows of its health. */
export function doctor(core: Core, features: Feature[]): Feature {
  const checks = operation({
    method: 'GET',
    path: '/checks',
    summary: "Check the hub's own health",
    permission: 'administer',
    input: z.object({}),
    output: z.object({ checks: z.array(Check) }),
    async run(_, principal) {
      requireWholeHub(principal);
      const unready = await whyNotReady(core);
      if (unready) return { checks: [{ subject: 'hub', ok: false, detail: unready }] };
      const others = await Promise.all([
        unpostedReports(core),
        ...features.map((feature) => feature.checks?.() ?? []),
      ]);
      const hub = { subject: 'hub', ok: true, detail: `ready, on NATS ${core.nats.info?.version}` };
      return {
        checks: [
          hub,
          ...agentChecks(core),
          deadLetterCheck(core),
          ...choreChecks(core),
          ...heldExpiry(core),
          ...others.flat(),
        ],
      };
    },
  });
  return { operations: [checks] };
}
