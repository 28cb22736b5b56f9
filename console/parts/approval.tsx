import { Check, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { PendingApproval } from '../../schemas/api/approvals.ts';
import { useAction, useApi } from '../api/queries.ts';
import { useDecisions } from '../api/traces.ts';
import { Code, Diff, jsonOf } from './code.tsx';
import { DecisionText, toneOf } from './decision.tsx';
import { useKept } from './kept.ts';
import { Tag, When } from './marks.tsx';
import { Prose } from './prose.tsx';
import { Standing } from './states.tsx';
import { TraceLink } from './trace-link.tsx';

/** All of them, whole: this is what the person agrees to. */
function Arguments({ value }: { value: unknown }) {
  const isObject = typeof value === 'object' && value !== null;
  const fields = Object.entries(isObject ? value : { value });
  const patch = fields.find(([name, field]) => name === 'patch' && typeof field === 'string' && field);
  return (
    <>
      <dl className="fields">
        {fields
          .filter((field) => field !== patch)
          .map(([name, field]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <Code text={typeof field === 'string' ? field : jsonOf(field)} isWhole />
              </dd>
            </div>
          ))}
      </dl>
      {patch && <Diff diff={String(patch[1])} />}
    </>
  );
}

function Approval({ approval, isGone }: { approval: PendingApproval; isGone: boolean }) {
  const { id, agent, tool, reason, project, trace_id, time, expires } = approval;
  const [note, setNote] = useState('');
  const approve = useAction(`/api/approvals/${id}/approve`);
  const reject = useAction(`/api/approvals/${id}/reject`);
  const isOwn = approve.isSuccess || reject.isSuccess;
  const decision = useDecisions(trace_id, isGone || isOwn).find((each) => each.id === id);
  const isOver = isGone || isOwn || !!decision;
  const isSending = approve.isPending || reject.isPending;
  const error = approve.error ?? reject.error;
  const word = { note: note.trim() || undefined };

  let standing = <Standing tone="warn">It waits for a decision.</Standing>;
  if (isOver) standing = <Standing tone="quiet">It no longer waits.</Standing>;
  if (error && !isOwn) standing = <Standing tone="bad">{error.message}</Standing>;
  if (decision)
    standing = (
      <Standing tone={toneOf(decision)}>
        <DecisionText of={decision} isLate={!isOwn && !isSending} />
      </Standing>
    );

  return (
    <article className={`card accented ${isOver ? 'quiet' : 'warn'}`} aria-label={`Approval ${id}`}>
      <header>
        <h2>
          {agent} asks to call <code>{tool}</code>
        </h2>
        <div className="row muted">
          {project && <Tag>{project}</Tag>}
          <span>
            asked <When time={time} />
            <span style={{ visibility: isOver ? 'hidden' : undefined }}>
              , expires <When time={expires} />
            </span>
          </span>
        </div>
      </header>
      <p>
        For <TraceLink id={trace_id} />
      </p>
      <p>
        <Prose text={reason} />
      </p>
      <Arguments value={approval.arguments} />
      {standing}
      <div className="row">
        <input
          className="grow"
          aria-label="Note"
          placeholder="A note for the record (optional)"
          maxLength={1000}
          readOnly={isOver}
          value={note}
          onChange={({ target }) => setNote(target.value)}
        />
        <button type="button" disabled={isOver || isSending} onClick={() => reject.mutate(word)}>
          <X /> Reject
        </button>
        <button
          type="button"
          className="primary"
          disabled={isOver || isSending}
          onClick={() => approve.mutate(word)}
        >
          <Check /> Approve
        </button>
      </div>
    </article>
  );
}

/** A card stays as large as it was, and where it was, whoever decides it. New ones come below. */
export function ApprovalCards({ waiting, ifNone }: { waiting: PendingApproval[]; ifNone?: ReactNode }) {
  const cards = useKept(waiting, ({ id }) => id);
  if (cards.length === 0) return ifNone;
  return cards.map(({ key, item, isGone }) => <Approval key={key} approval={item} isGone={isGone} />);
}

export const useApprovals = () =>
  useApi<{ approvals: PendingApproval[] }>('/api/approvals', {}, { gcTime: 0 });
