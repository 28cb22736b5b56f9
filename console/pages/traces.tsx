import { SearchX } from 'lucide-react';
import { Link, useSearchParams } from 'react-router';
import { PAGES } from '../../schemas/api/pages.ts';
import type { TraceSummary } from '../../schemas/api/traces.ts';
import { LIVE_MS, useApi } from '../api/queries.ts';
import { searchUrl } from '../parts/build-names.tsx';
import { Filter, ProjectFilter } from '../parts/filters.tsx';
import { Lamp } from '../parts/marks.tsx';
import { PageHeader } from '../parts/page.tsx';
import { Pager } from '../parts/pager.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { TraceTable } from '../parts/trace-table.tsx';
import { entriesOf, OUTCOMES, TYPES } from '../parts/vocabulary.ts';

const PAGE_SIZE = 50;

const optionsOf = (names: Record<string, { label: string }>) =>
  entriesOf(names).map(([value, { label }]): [string, string] => [value, label]);

const NotFound = ({ q, project }: { q: string; project?: string }) => (
  <Empty title="No trace matches" Icon={SearchX}>
    Search by the whole name of an issue, pull request, commit, build, job, service or alert, or paste its
    address.{' '}
    {project ? (
      <Link to={searchUrl(q, undefined)}>Search all projects</Link>
    ) : (
      <Link to={PAGES.traces}>Show all traces</Link>
    )}
  </Empty>
);

function Nothing({ query }: { query: Record<string, string> }) {
  if (query.before) return <Empty title="No older traces">The list ends before this page.</Empty>;
  if (query.q) return <NotFound q={query.q} project={query.project} />;
  return Object.keys(query).length > 0 ? (
    <Empty title="No trace matches" Icon={SearchX}>
      <Link to={PAGES.traces}>Show all traces</Link>
    </Empty>
  ) : (
    <Empty title="No traces yet">
      Each webhook becomes a trace. <Link to={PAGES.overview}>Send the first one</Link>
    </Empty>
  );
}

const Liveness = ({ isLive }: { isLive: boolean }) =>
  isLive ? <Lamp tone="good">Live, newest first</Lamp> : <Lamp tone="bad">Not live: trying again</Lamp>;

export function Traces() {
  const [params] = useSearchParams();
  const { before, ...filters } = Object.fromEntries(params);
  const list = useApi<{ traces: TraceSummary[] }>(
    '/api/traces',
    // One more tells whether there is another page.
    { ...filters, before, limit: PAGE_SIZE + 1 },
    { everyMs: before ? false : LIVE_MS },
  );
  const older = list.data?.traces[PAGE_SIZE] && list.data.traces[PAGE_SIZE - 1]?.cursor;

  return (
    <>
      <PageHeader
        title={filters.q ? `Traces of ${filters.q}` : 'Traces'}
        lead={before ? 'Older traces' : <Liveness isLive={!list.error} />}
      >
        <ProjectFilter />
        <Filter name="type" none="All kinds" options={optionsOf(TYPES)} />
        <Filter name="outcome" none="All outcomes" options={optionsOf(OUTCOMES)} />
      </PageHeader>
      <Loaded query={list}>
        {({ traces }) =>
          traces.length === 0 ? (
            <Nothing query={Object.fromEntries(params)} />
          ) : (
            <div className="card flush">
              <TraceTable traces={traces.slice(0, PAGE_SIZE)} />
            </div>
          )
        }
      </Loaded>
      <Pager older={older} />
    </>
  );
}
