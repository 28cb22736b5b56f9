import { ThumbsDown, ThumbsUp } from 'lucide-react';
import { useState } from 'react';
import type { Case, Cases } from '../../../schemas/api/accuracy.ts';
import type { Mark } from '../../../schemas/grades.ts';
import { useAction, useApi, useMay } from '../../api/queries.ts';
import { GradeLamp, Grounds } from '../../parts/grade.tsx';
import { Failure } from '../../parts/states.tsx';

function Marking({ answer: { trace_id, route, mark: current } }: { answer: Case }) {
  const [note, setNote] = useState('');
  const { mutate, isPending, error } = useAction<Case>(`/api/traces/${trace_id}/mark`);
  const give = (mark: Mark) => mutate({ route, mark, note }, { onSuccess: () => setNote('') });
  // Pressing the same button again only adds a note, so that a double click does not undo the mark.
  const isIdle = (mark: Mark) => isPending || (mark === current && !note.trim());
  return (
    <>
      <div className="row">
        <input
          className="grow"
          aria-label="Why"
          placeholder="Why? (optional)"
          maxLength={1000}
          value={note}
          onChange={({ target }) => setNote(target.value)}
        />
        <button type="button" disabled={isIdle('right')} onClick={() => give('right')}>
          <ThumbsUp /> Right
        </button>
        <button type="button" disabled={isIdle('wrong')} onClick={() => give('wrong')}>
          <ThumbsDown /> Wrong
        </button>
        <button type="button" disabled={isPending || current === 'none'} onClick={() => give('none')}>
          Unmark
        </button>
      </div>
      <Failure error={error} />
    </>
  );
}

/** The grade of one report, with buttons for those who may mark it. */
export function AnswerGrade({ id, route }: { id: string; route: string }) {
  const { data } = useApi<Cases>(`/api/traces/${id}/grades`);
  const mayMark = useMay('develop');
  const answer = data?.cases.find((each) => each.route === route);
  if (!answer) return null;
  return (
    <section className="card grade" aria-label={`Grade of the answer by ${answer.agent}`}>
      <header>
        <h2>Was it right?</h2>
        <GradeLamp grade={answer.grade} />
      </header>
      {mayMark && <Marking answer={answer} />}
      <Grounds of={answer} />
    </section>
  );
}
