import { Link, useSearchParams } from 'react-router';

/** For a list that begins `before` a position. `older` is that of the next page, if there is one. */
export function Pager({ older }: { older: number | undefined }) {
  const { before, ...filters } = Object.fromEntries(useSearchParams()[0]);
  const pageFrom = (start: Record<string, string>) => `?${new URLSearchParams({ ...filters, ...start })}`;
  return (
    <div className="row">
      {before && (
        <Link className="button" to={pageFrom({})}>
          Newest
        </Link>
      )}
      {older && (
        <Link className="button" to={pageFrom({ before: String(older) })}>
          Older
        </Link>
      )}
    </div>
  );
}
