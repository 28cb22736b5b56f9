import { Link } from 'react-router';
import type { Chain } from '../../../schemas/api/chains.ts';
import { PAGES } from '../../../schemas/api/pages.ts';
import type { TraceSummary } from '../../../schemas/api/traces.ts';
import { useApi } from '../../api/queries.ts';
import { ChainGraph } from '../../parts/chain-graph.tsx';
import { Card } from '../../parts/page.tsx';
import { TraceTable } from '../../parts/trace-table.tsx';
import { traceUrl } from '../../parts/vocabulary.ts';

type List = { traces: TraceSummary[] };

function Story({ alert }: { alert: TraceSummary }) {
  const { trace_id } = alert;
  const chain = useApi<Chain>('/api/chain', { q: trace_id }, { everyMs: 30_000 }).data;
  const why = chain?.links.length ? (
    <Link to={`${traceUrl(trace_id)}/chain`}>Why the {chain.traces.length} traces are linked</Link>
  ) : (
    'Nothing is linked to it'
  );
  // A chain may wait for a repository, and until then the alert stands alone.
  return (
    <Card title="The story of the latest alert" aside={chain && why}>
      <ChainGraph chain={chain ?? { traces: [alert], links: [] }} current={trace_id} />
    </Card>
  );
}

export function LatestStory({ project }: { project: string }) {
  const alert = useApi<{ alert?: TraceSummary }>('/api/latest-alert', { project }).data?.alert;
  return alert && <Story alert={alert} />;
}

export function LatestTraces({ project }: { project: string }) {
  const traces = useApi<List>('/api/traces', { project, limit: 8 }).data?.traces;
  return (
    traces && (
      <Card title="Latest traces" aside={<Link to={PAGES.traces}>All traces</Link>}>
        <TraceTable traces={traces} />
      </Card>
    )
  );
}
