import {
  type Attributes,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
  trace,
} from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import type { Logger } from 'pino';
import type { OtlpSettings } from '../../../schemas/config/telemetry.ts';
import { ofKind } from '../../../schemas/records.ts';
import { VERSION } from '../../../schemas/version.ts';
import type { Toolbox } from '../../pipeline/runs/tools/toolbox.ts';
import type { Label } from '../../store/format/label.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { eventOf, type Outcome, outcomesOf } from './outcomes.ts';

interface Parts {
  log: Logger;
  keyring: Keyring;
  journal: Journal;
  toolbox: Toolbox;
}

const EXPORT_MS = 3000;

interface Step {
  name: string;
  /** Names the span in its trace. Its id follows from that, so any hub can add children to it. */
  key: string;
  parent?: string;
  kind: SpanKind;
  start: number;
  end: number;
  attributes: Attributes;
  hasFailed?: boolean;
}

/** Tells an OpenTelemetry collector what the journal shows, under the same trace id. Spans hold names and times only. */
export class Spans {
  readonly #provider: TracerProvider;
  /** The SDK takes ids from a generator alone, which it asks while a span starts. */
  #ids = { traceId: '', spanId: '' };

  constructor(
    private readonly parts: Parts,
    { url, headers, serviceName }: OtlpSettings,
  ) {
    const exporter = new OTLPTraceExporter({
      url: url.replace(/(\/v1\/traces)?\/?$/, '/v1/traces'),
      headers,
      timeoutMillis: EXPORT_MS,
    });
    this.#provider = new TracerProvider({
      resource: resourceFromAttributes({ 'service.name': serviceName, 'service.version': VERSION }),
      idGenerator: { generateTraceId: () => this.#ids.traceId, generateSpanId: () => this.#ids.spanId },
      spanProcessors: [
        new BatchSpanProcessor({ exporter, scheduledDelayMillis: 1000, maxQueueSize: 10_000 }),
      ],
    });
  }

  describe(label: Label): void {
    const { time } = label;
    const event = eventOf(label);
    if (event) {
      const attributes = { 'signalbox.connection': event.connection };
      const kind = SpanKind.SERVER;
      this.#emit(label, { name: event.type, key: 'event', kind, start: time, end: time, attributes });
    }
    for (const ended of outcomesOf(label)) if (ended.outcome !== 'failed') this.#describeTask(label, ended);
  }

  /** Sends what is left. A collector that is away must not fail the shutdown. */
  async close(): Promise<void> {
    await this.#provider.shutdown().catch(() => {});
  }

  #describeTask(label: Label, { task, outcome }: Outcome): void {
    const isRun = task.queue === 'runs';
    const key = `${task.name} ${task.step}`;
    this.#emit(label, {
      name: `${isRun ? 'run' : 'reply'} ${task.target}`,
      key,
      parent: 'event',
      kind: isRun ? SpanKind.INTERNAL : SpanKind.CLIENT,
      start: task.since,
      end: label.time,
      attributes: {
        'signalbox.route': task.route,
        'signalbox.outcome': outcome,
        'signalbox.failures': task.failures ?? 0,
      },
      hasFailed: outcome === 'dead',
    });
    if (!isRun) return;
    this.#describeCalls(label, task, key).catch((err: unknown) =>
      this.parts.log.debug({ err, trace_id: label.trace }, "Could not read a run's calls for its spans"),
    );
  }

  async #describeCalls(label: Label, { route, since }: Outcome['task'], parent: string): Promise<void> {
    const { journal, toolbox } = this.parts;
    for (const [place, call] of ofKind(await journal.read(label.trace, ['call']), 'call').entries()) {
      const start = Date.parse(call.time);
      if (call.route !== route || start < since) continue;
      this.#emit(label, {
        // An agent can ask for any name, and so could put a payload there.
        name: `call ${toolbox.contractOf(call.tool) ? call.tool : 'unknown'}`,
        key: `${parent} ${place}`,
        parent,
        kind: SpanKind.CLIENT,
        start,
        end: start + call.duration_ms,
        attributes: {},
        hasFailed: 'error' in call.answer,
      });
    }
  }

  #emit({ trace: traceId, project }: Label, step: Step): void {
    const idOf = (key: string) => this.parts.keyring.hash('span', traceId, key).slice(0, 16);
    const context = step.parent
      ? trace.setSpanContext(ROOT_CONTEXT, {
          traceId,
          spanId: idOf(step.parent),
          traceFlags: TraceFlags.SAMPLED,
        })
      : ROOT_CONTEXT;
    const attributes = { ...step.attributes, 'signalbox.project': project };

    this.#ids = { traceId, spanId: idOf(step.key) };
    const span = this.#provider
      .getTracer('signalbox')
      .startSpan(step.name, { kind: step.kind, startTime: new Date(step.start), attributes }, context);
    if (step.hasFailed) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(step.end));
  }
}
