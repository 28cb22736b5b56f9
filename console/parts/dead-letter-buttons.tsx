import { RotateCw, X } from 'lucide-react';
import { useMay } from '../api/queries.ts';
import { ActionButton } from './action-button.tsx';

interface Props {
  trace_id: string;
  task?: string;
  disabled?: boolean;
}

export const Retry = ({ label = 'Retry', disabled, ...body }: Props & { label?: string }) =>
  useMay('develop') && (
    <ActionButton
      label={label}
      Icon={RotateCw}
      path="/api/dead-letters/retry"
      body={body}
      disabled={disabled}
    />
  );

export const Dismiss = ({ disabled, ...body }: Props) =>
  useMay('develop') && (
    <ActionButton label="Dismiss" Icon={X} path="/api/dead-letters/dismiss" body={body} disabled={disabled} />
  );
