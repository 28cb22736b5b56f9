import { useMutation } from '@tanstack/react-query';
import { Download, History, Wrench } from 'lucide-react';
import { useNavigate } from 'react-router';
import type { TraceSteps } from '../../../schemas/api/console.ts';
import { useMay } from '../../api/queries.ts';
import { send } from '../../api/request.ts';
import { ActionButton } from '../../parts/action-button.tsx';
import { Dismiss, Retry } from '../../parts/dead-letter-buttons.tsx';
import { Failure } from '../../parts/states.tsx';
import { traceUrl } from '../../parts/vocabulary.ts';
import type { Replaying } from './replay.tsx';

async function download(id: string): Promise<void> {
  const href = URL.createObjectURL(await (await send(`/api/traces/${id}/export`)).blob());
  Object.assign(document.createElement('a'), { href, download: `trace-${id}.json` }).click();
  URL.revokeObjectURL(href);
}

export function Actions({ trace, replay }: { trace: TraceSteps; replay: Replaying }) {
  const { trace_id: id, type, event, outcome, reports } = trace;
  const navigate = useNavigate();
  const [mayAudit, mayDevelop] = [useMay('audit'), useMay('develop')];
  const exporting = useMutation({ mutationFn: () => download(id) });
  return (
    <>
      {outcome === 'dead_letter' && <Retry trace_id={id} />}
      {outcome === 'dead_letter' && <Dismiss trace_id={id} />}
      {mayDevelop && type === 'test_result' && event?.status === 'failed' && !event.asked_by && (
        <ActionButton<{ trace_id: string }>
          label="Try a fix"
          Icon={Wrench}
          path={`/api/traces/${id}/fix`}
          onDone={({ trace_id }) => navigate(traceUrl(trace_id))}
        />
      )}
      {mayAudit && reports.length > 0 && (
        <button type="button" disabled={replay.isPending} onClick={() => replay.mutate({})}>
          <History /> {replay.isPending ? 'Replaying…' : 'Replay'}
        </button>
      )}
      {mayAudit && outcome !== 'erased' && (
        <button type="button" disabled={exporting.isPending} onClick={() => exporting.mutate()}>
          <Download /> Export
        </button>
      )}
      <Failure error={exporting.error} floats onClose={exporting.reset} />
    </>
  );
}
