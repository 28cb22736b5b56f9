import type { Step } from '../../../schemas/api/console.ts';
import { useDecisions } from '../../api/traces.ts';
import { DecisionText } from '../../parts/decision.tsx';
import { keyed } from '../../parts/keyed.ts';
import { When } from '../../parts/marks.tsx';
import { Card } from '../../parts/page.tsx';

export function People({ id, steps }: { id: string; steps: Step[] }) {
  const decisions = useDecisions(
    id,
    steps.some(({ kind }) => kind === 'approval'),
  );
  const deeds = [
    ...steps.filter(({ kind }) => kind === 'action').map(({ time, summary }) => ({ time, text: summary })),
    ...decisions.map((decision) => ({
      time: decision.time,
      text: (
        <>
          <code>{decision.tool}</code> <DecisionText of={decision} />
        </>
      ),
    })),
  ].sort((a, b) => a.time.localeCompare(b.time));
  if (deeds.length === 0) return null;
  return (
    <Card title="What people did">
      <ul className="plain">
        {keyed(deeds).map(([key, { time, text }]) => (
          <li key={key}>
            {text}{' '}
            <span className="muted">
              <When time={time} />
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
