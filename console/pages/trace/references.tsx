import { Link } from 'react-router';
import type { TraceSteps } from '../../../schemas/api/console.ts';
import { shortCommit } from '../../../text/wording.ts';
import { jobName, searchUrl } from '../../parts/build-names.tsx';
import { Outside } from '../../parts/marks.tsx';

/** What the event refers to. Those that can be searched for lead to their other traces. */
export function References({ trace: { trace_id, project, event } }: { trace: TraceSteps }) {
  const { issue, pull_request, build, commit, branch, service } = event?.refs ?? {};
  const references = [
    { label: 'Issue', text: issue?.key, sought: issue?.key },
    {
      label: 'Pull request',
      text: pull_request && `#${pull_request.number}`,
      sought: `#${pull_request?.number}`,
      url: pull_request?.url,
    },
    {
      label: 'Build',
      text: build && `${jobName(build.job)}#${build.number}`,
      sought: `${build?.job}#${build?.number}`,
    },
    { label: 'Commit', text: commit && shortCommit(commit), sought: commit },
    { label: 'Branch', text: branch },
    { label: 'Service', text: service },
    { label: 'Trace', text: trace_id },
  ];
  return (
    <dl className="references">
      {references.map(
        ({ label, text, sought, url }) =>
          text && (
            <div key={label}>
              <dt>
                <Outside url={url}>{label}</Outside>
              </dt>
              <dd>{sought ? <Link to={searchUrl(sought, project)}>{text}</Link> : text}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
