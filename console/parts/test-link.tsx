import { Link } from 'react-router';
import { PAGES } from '../../schemas/api/pages.ts';
import type { TestName } from '../../schemas/test-report.ts';

export interface ProjectTest extends TestName {
  project?: string;
}

/** Its name, which leads to its history, over its class. */
export function TestLink({ test: { project, class_name, name } }: { test: ProjectTest }) {
  const query = new URLSearchParams({ ...(project && { project }), class_name, name });
  return (
    <>
      <Link to={`${PAGES.testHistory}?${query}`}>{name || class_name}</Link>
      <p className="muted">{class_name}</p>
    </>
  );
}
