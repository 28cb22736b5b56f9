import { X } from 'lucide-react';
import { useMay } from '../api/queries.ts';
import { ActionButton } from './action-button.tsx';

export const Dismiss = (body: { trace_id: string; task?: string }) =>
  useMay('develop') && <ActionButton label="Dismiss" Icon={X} path="/api/dead-letters/dismiss" body={body} />;
