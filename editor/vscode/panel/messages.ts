/** What the extension and the panel's page say to each other. */
import type { Latitude } from '../../../schemas/editor.ts';

export interface Wishes {
  instruction?: string;
  latitude?: Latitude;
}

export interface PanelState {
  heading: string;
  wishes: Wishes;
  waiting?: string;
  failure?: string;
  proposal?: { title: string; explanation: string; trace_id: string };
  files: { name: string; note?: string; conflict?: string }[];
  /** The user was typing when the answer came, so they open its preview themselves. */
  awaitsPreview: boolean;
  canApply: boolean;
}

export type Action =
  | { type: 'ask'; wishes: Wishes; afresh: boolean }
  | { type: 'preview'; file: number }
  | { type: 'apply' | 'discard' | 'trace' };
