import type { Logger } from 'pino';
import { collectDefaultMetrics, Registry } from 'prom-client';
import type { Chores } from '../../basics/chores.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import type { Toolbox } from '../../pipeline/runs/tools/toolbox.ts';
import type { Access } from '../../policy/access/access.ts';
import { requirePermission } from '../../policy/access/principal.ts';
import { requireWholeHub } from '../../policy/access/whole-hub.ts';
import type { Spending } from '../../policy/limits/spending.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Ownership } from '../../queue/ownership/ownership.ts';
import { shareOf } from '../../queue/ownership/shares.ts';
import type { Label } from '../../store/format/label.ts';
import type { Index } from '../../store/index/index.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Feature } from '../feature.ts';
import { counters } from './counters.ts';
import { addGauges } from './gauges.ts';
import type { Spans } from './spans.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  chores: Chores;
  access: Access;
  store: Store;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
  toolbox: Toolbox;
  spending: Spending;
  ownership: Ownership;
}

export function observe(parts: Parts): Feature {
  const registry = new Registry();
  const { watchWebhooks, countLabel } = counters(parts, registry);
  let spans: Spans | undefined;
  addGauges(parts, registry);
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });

  // Every hub follows the whole journal. A project's owner alone reports its part, so that sums over hubs are right.
  parts.index.on('label', (label: Label) => {
    if (!parts.ownership.holds(shareOf(label.project))) return;
    countLabel(label);
    spans?.describe(label);
  });

  return {
    onHooks: watchWebhooks,
    async routes(app) {
      const { otlp } = parts.setup.config.telemetry;
      if (otlp) spans = new (await import('./spans.ts')).Spans(parts, otlp);

      app.get('/metrics', async ({ headers }, reply) => {
        const principal = await parts.access.identify(headers);
        requirePermission(principal, 'view');
        requireWholeHub(principal);
        const text = await registry.metrics();
        return reply.type(registry.contentType).send(text);
      });
    },
    close: () => spans?.close(),
  };
}
