import { CircleAlert, Inbox, type LucideIcon, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './vocabulary.ts';

interface FailureProps {
  error: Error | null;
  /** It lies over the foot of the page, where it has room and pushes nothing aside. */
  floats?: boolean;
  onClose?(): void;
}

export function Failure({ error, floats, onClose }: FailureProps) {
  return (
    error && (
      <p className={floats ? 'notice bad floating' : 'notice bad'} role="alert">
        <CircleAlert />
        <span className="sentence grow">{error.message}</span>
        {onClose && (
          <button type="button" className="icon" aria-label="Close" onClick={onClose}>
            <X />
          </button>
        )}
      </p>
    )
  );
}

/** How something stands now. It is equally high whatever it says, so that the buttons below it stay put. */
export const Standing = ({ tone, children }: { tone: Tone; children: ReactNode }) => (
  <div className={`standing sentence ${tone}`} role="status">
    {children}
  </div>
);

export function Empty({
  title,
  Icon = Inbox,
  children,
}: {
  title: string;
  Icon?: LucideIcon;
  children: ReactNode;
}) {
  return (
    <div className="card empty">
      <Icon />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null };
  children(data: Data): ReactNode;
}

/** When the hub stops answering, what was known stays on the page, with the reason. */
export function Loaded<Data>({ query: { data, error }, children }: LoadedProps<Data>) {
  return (
    <>
      <Failure error={error} floats={data !== undefined} />
      {data !== undefined && children(data)}
      {data === undefined && !error && <div className="card loading" role="status" aria-label="Loading" />}
    </>
  );
}
