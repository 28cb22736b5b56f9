import { collectDefaultMetrics, Registry } from 'prom-client';
import { requirePermission } from '../access/principal.ts';
import { requireWholeHub } from '../access/whole-hub.ts';
import type { Core, Feature } from '../core.ts';
import type { Label } from '../journal/label.ts';
import { shareOf } from '../work/shares.ts';
import { counters } from './counters.ts';
import { addGauges } from './gauges.ts';
import type { Spans } from './spans.ts';

export function observe(core: Core): Feature {
  const registry = new Registry();
  const { watchWebhooks, countLabel } = counters(core, registry);
  let spans: Spans | undefined;
  addGauges(core, registry);
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });

  // Every hub follows the whole journal. A project's owner alone reports its part, so that sums over hubs are right.
  core.index.on('label', (label: Label) => {
    if (!core.ownership.holds(shareOf(label.project))) return;
    countLabel(label);
    spans?.describe(label);
  });

  return {
    onHooks: watchWebhooks,
    async routes(app) {
      const { otlp } = core.site.config.telemetry;
      if (otlp) spans = new (await import('./spans.ts')).Spans(core, otlp);

      app.get('/metrics', async ({ headers }, reply) => {
        const principal = await core.access.identify(headers);
        requirePermission(principal, 'view');
        requireWholeHub(principal);
        const text = await registry.metrics();
        return reply.type(registry.contentType).send(text);
      });
    },
    close: () => spans?.close(),
  };
}
