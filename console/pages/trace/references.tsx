import { Link } from 'react-router';
import type { TraceSteps } from '../../../schemas/api/console.ts';
import { PAGES } from '../../../schemas/api/pages.ts';
import { shortCommit } from '../../../text/wording.ts';

/** What the event refers to. Those that can be searched for lead to their other traces. */
export function References({ trace: { trace_id, project, event } }: { trace: TraceSteps }) {
  const { issue, pull_request, build, commit, branch, service } = event?.refs ?? {};
  const references = [
    { label: 'Issue', text: issue?.key, isSought: true },
    { label: 'Pull request', text: pull_request && `#${pull_request.number}`, isSought: true },
    { label: 'Build', text: build && `${build.job}#${build.number}`, isSought: true },
    { label: 'Commit', text: commit && shortCommit(commit), isSought: true },
    { label: 'Branch', text: branch },
    { label: 'Service', text: service },
    { label: 'Trace', text: trace_id },
  ];
  const searchFor = (q: string) =>
    `${PAGES.traces}?${new URLSearchParams({ q, ...(project && { project }) })}`;
  return (
    <dl className="references">
      {references.map(
        ({ label, text, isSought }) =>
          text && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{isSought ? <Link to={searchFor(text)}>{text}</Link> : text}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
