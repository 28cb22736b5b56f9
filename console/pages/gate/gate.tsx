import { NavLink, Outlet } from 'react-router';
import { PAGES } from '../../../schemas/api/pages.ts';
import { ProjectFilter, useFilter } from '../../parts/filters.tsx';
import { PageHeader } from '../../parts/page.tsx';

export function Gate() {
  const [project] = useFilter('project');
  const search = project && `?${new URLSearchParams({ project })}`;
  return (
    <>
      <PageHeader
        title="Merge gate"
        lead="A commit passes when its builds are complete, and each failed test is excused."
      >
        <ProjectFilter />
      </PageHeader>
      <nav className="tabs" aria-label="Merge gate">
        <NavLink to={PAGES.gate + search} end>
          Decisions
        </NavLink>
        <NavLink to={PAGES.quarantine + search}>Quarantine</NavLink>
      </nav>
      <Outlet />
    </>
  );
}
