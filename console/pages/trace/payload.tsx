import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { Step } from '../../../schemas/api/console.ts';
import { stepIdOf } from '../../../schemas/api/pages.ts';
import type { TraceView } from '../../../schemas/api/traces.ts';
import type { TraceRecord } from '../../../schemas/records.ts';
import { queries, useMay } from '../../api/queries.ts';
import { get } from '../../api/request.ts';
import { Code, jsonOf } from '../../parts/code.tsx';
import { Loaded } from '../../parts/states.tsx';

function partsOf({
  summary: _,
  ...record
}: TraceRecord & { summary: string }): [title: string, text: string][] {
  if (record.kind === 'webhook') {
    return [
      ['Headers', jsonOf(record.headers)],
      [record.encoding === 'base64' ? 'Body, in base64' : 'Body', record.body],
    ];
  }
  if (record.kind !== 'call') return [['Record', jsonOf(record)]];
  return [
    ['Input', jsonOf(record.arguments)],
    'error' in record.answer ? ['Error', record.answer.error] : ['Output', jsonOf(record.answer.result)],
  ];
}

const keyOf = (id: string) => ['payloads', id];

/** What was read is dropped with the page, so that the next visit is a reading of its own in the journal. */
export const usePayloadsForOneVisit = (id: string) =>
  useEffect(() => () => queries.removeQueries({ queryKey: keyOf(id) }), [id]);

function Decrypted({ id, step }: { id: string; step: Step }) {
  const recordIn = (trace?: TraceView) => trace?.records.find((record) => stepIdOf(record) === step.id);
  // Each reading is journalled, so the trace is read again only for a step that is newer than the last reading.
  const query = useQuery<TraceView>({
    queryKey: keyOf(id),
    queryFn: () => get(`/api/traces/${id}`),
    staleTime: ({ state }) => (recordIn(state.data) ? Number.POSITIVE_INFINITY : 0),
    meta: { isRecorded: true },
  });
  return (
    <Loaded query={{ data: recordIn(query.data), error: query.error }}>
      {(record) =>
        partsOf(record).map(([title, text]) => (
          <div key={title}>
            <h3>{title}</h3>
            <Code text={text} />
          </div>
        ))
      }
    </Loaded>
  );
}

export const Payload = (props: { id: string; step: Step }) =>
  useMay('audit') ? (
    <Decrypted {...props} />
  ) : (
    <p className="muted">Payloads need the role auditor or admin.</p>
  );
