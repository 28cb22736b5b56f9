import { Signpost } from 'lucide-react';
import { Link } from 'react-router';
import { PAGES } from '../../schemas/api/pages.ts';
import { Empty } from '../parts/states.tsx';

export const NotFound = () => (
  <Empty title="There is no page at this address" Icon={Signpost}>
    <title>Not found · Signalbox</title>
    <Link to={PAGES.overview}>Go to the overview</Link>
  </Empty>
);

export const NoSuchTrace = () => (
  <Empty title="There is no trace at this address" Icon={Signpost}>
    <title>Not found · Signalbox</title>
    It may have expired, or belong to a project that you cannot see.{' '}
    <Link to={PAGES.traces}>Show all traces</Link>
  </Empty>
);
