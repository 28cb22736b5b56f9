import type { LucideIcon } from 'lucide-react';
import { useAction } from '../api/queries.ts';
import { Failure } from './states.tsx';

interface Props<Result> {
  label: string;
  Icon: LucideIcon;
  path: string;
  body?: object;
  disabled?: boolean;
  onDone?(result: Result): void;
}

export function ActionButton<Result>({ label, Icon, path, body = {}, disabled, onDone }: Props<Result>) {
  const { mutate, isPending, error, reset } = useAction<Result>(path);
  return (
    <>
      <button
        type="button"
        disabled={disabled || isPending}
        onClick={() => mutate(body, { onSuccess: onDone })}
      >
        <Icon /> {label}
      </button>
      <Failure error={error} floats onClose={reset} />
    </>
  );
}
