import { useState } from 'react';
import type { Step } from '../../../schemas/api/console.ts';
import type { RecordKind } from '../../../schemas/records.ts';
import { counted } from '../../../text/wording.ts';
import { duration, fullTime } from '../../parts/format.ts';
import { keyed } from '../../parts/keyed.ts';
import { Card } from '../../parts/page.tsx';
import type { Tone } from '../../parts/vocabulary.ts';
import { Payload, usePayloadsForOneVisit } from './payload.tsx';
import { type Span, spansOf } from './spans.ts';

const KINDS: Record<RecordKind, [label: string, Tone]> = {
  webhook: ['Webhook', 'quiet'],
  event: ['Event', 'quiet'],
  routing: ['Routing', 'quiet'],
  dispatch: ['Run', 'busy'],
  call: ['', 'info'],
  intent: ['Begins', 'info'],
  approval_request: ['Asks for', 'warn'],
  approval: ['Decision', 'warn'],
  report: ['Report', 'good'],
  delivery: ['Reply', 'good'],
  skipped: ['Skipped', 'quiet'],
  deferred: ['Deferred', 'warn'],
  failure: ['Failure', 'bad'],
  dead_letter: ['Dead letter', 'bad'],
  grade: ['Grade', 'quiet'],
  action: ['Action', 'quiet'],
};

function Row({ id, span: { step, ms, left, width } }: { id: string; span: Span }) {
  const [isOpen, setOpen] = useState(false);
  const [label, tone] = KINDS[step.kind];
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className={step.failed ? 'bad' : tone}>
        <span className={label ? 'name' : 'name nested'} title={step.summary || step.subject}>
          {label && <strong>{label} </strong>}
          {step.subject}
          {step.failed && !label && ' (failed)'}
        </span>
        <span className="track">
          <span style={{ left: `${100 * left}%`, width: `${100 * width}%` }} />
        </span>
        <span className="muted">{ms > 0 && duration(ms)}</span>
      </summary>
      {isOpen && (
        <div className="stack">
          <p className="muted">{[fullTime(new Date(step.time)), step.summary].filter(Boolean).join(' · ')}</p>
          <Payload id={id} step={step} />
        </div>
      )}
    </details>
  );
}

export function Waterfall({ id, steps }: { id: string; steps: Step[] }) {
  usePayloadsForOneVisit(id);
  const { spans, ms, isShortened } = spansOf(steps);
  const sum = `${counted(steps.length, 'step')} in ${duration(ms)}`;
  return (
    <Card title="Steps" aside={isShortened ? `${sum}, long waits drawn short` : sum}>
      <div className="waterfall">
        {keyed(spans).map(([key, span]) => (
          <Row key={key} id={id} span={span} />
        ))}
      </div>
    </Card>
  );
}
