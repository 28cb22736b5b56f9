import { useSearchParams } from 'react-router';
import { ProjectFilter, useFilter } from '../../parts/filters.tsx';

const PERIODS = ['7d', '30d', '90d', '365d'];
const USUAL_PERIOD = '30d';

/** The filters in the address, which are also those of the API. */
export function useScope(): Record<string, string> {
  return Object.fromEntries(useSearchParams()[0]);
}

/** Leaves out what is not set. */
export const linkTo = (page: string, scope: Record<string, string | undefined>): string =>
  `${page}?${new URLSearchParams(Object.entries(scope).flatMap(([name, value]) => (value ? [[name, value]] : [])))}`;

export function ScopeFilters() {
  const [since, setSince] = useFilter('since');
  return (
    <>
      <ProjectFilter />
      <fieldset className="segments" aria-label="Period">
        {PERIODS.map((each) => (
          <button
            key={each}
            type="button"
            aria-pressed={each === (since || USUAL_PERIOD)}
            onClick={() => setSince(each)}
          >
            {each}
          </button>
        ))}
      </fieldset>
    </>
  );
}
