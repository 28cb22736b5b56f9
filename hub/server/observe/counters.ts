import type { FastifyInstance } from 'fastify';
import { Counter, Histogram, type Registry } from 'prom-client';
import type { Spending } from '../../policy/limits/spending.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Label } from '../../store/format/label.ts';
import { eventOf, outcomesOf } from './outcomes.ts';

/** Counts what happens. Every label's value comes from the config or from a fixed list, never from a sender. */
export function counters(parts: { setup: Setup; spending: Spending }, registry: Registry) {
  const registers = [registry];
  const counter = <Name extends string>(name: string, help: string, labelNames: Name[]) =>
    new Counter({ name: `signalbox_${name}_total`, help, labelNames, registers });

  const webhooks = counter('webhooks', 'Webhooks answered, by HTTP status', ['connection', 'status']);
  const events = counter('events', 'Events journalled', ['type', 'project']);
  const runs = counter('runs', 'Attempts at a run', ['agent', 'outcome']);
  const deliveries = counter('deliveries', 'Attempts at a reply', ['connection', 'outcome']);
  const modelTokens = counter('model_tokens', 'Tokens that model calls used', ['project']);
  const intakeSeconds = new Histogram({
    name: 'signalbox_webhook_seconds',
    help: 'From a webhook to its answer',
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5],
    registers,
  });
  const taskSeconds = new Histogram({
    name: 'signalbox_task_seconds',
    help: 'From the opening of a run or reply to its success, with waiting and retries',
    labelNames: ['queue'],
    buckets: [0.05, 0.25, 1, 5, 15, 60, 300, 1800],
    registers,
  });

  parts.spending.on('spent', ({ project = '', tokens }) => modelTokens.inc({ project }, tokens));

  return {
    watchWebhooks(app: FastifyInstance): void {
      app.addHook<{ Params: { connection?: string } }>('onResponse', (request, reply, done) => {
        if (request.routeOptions.url?.startsWith('/hooks/')) {
          const { connection = '' } = request.params;
          webhooks.inc({
            connection: parts.setup.connections.has(connection) ? connection : '',
            status: reply.statusCode,
          });
          intakeSeconds.observe(reply.elapsedTime / 1000);
        }
        done();
      });
    },

    countLabel(label: Label): void {
      const { project = '', time } = label;
      const event = eventOf(label);
      if (event) events.inc({ type: event.type, project });
      for (const { task, outcome } of outcomesOf(label)) {
        if (task.queue === 'runs') runs.inc({ agent: task.target, outcome });
        else deliveries.inc({ connection: task.target, outcome });
        if (outcome === 'done')
          taskSeconds.observe({ queue: task.queue }, Math.max(0, time - task.since) / 1000);
      }
    },
  };
}
