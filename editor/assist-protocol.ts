/** The requests of `signalbox lsp` that bring code from the hub. None of them changes a file: the client does that. */
import { RequestType, type TextEdit } from 'vscode-languageserver-protocol';
import type { CodeRequest } from '../schemas/editor.ts';

export interface FileChange {
  uri: string;
  /** The text that the change was made for. Missing if the file is new. */
  before?: string;
  /** Missing if the file is deleted. */
  after?: string;
}

export interface Proposal {
  trace_id: string;
  /** The trace's page in the console. */
  url: string;
  title: string;
  explanation: string;
  /** Empty if nothing is proposed. The title then says why. */
  changes: FileChange[];
}

export type Question = Omit<CodeRequest, 'file' | 'content'> & { uri: string; content: string };

/** Sends a buffer to the hub, and so to its model. Cancelling it stops the agent. */
export const Suggest = new RequestType<Question, Proposal, void>('signalbox/suggest');

/** Waits for a trace, such as a fix, and gives its patch for the repository at `root`. Cancelling it ends only the wait. */
export const AwaitProposal = new RequestType<{ trace_id: string; root: string }, Proposal, void>(
  'signalbox/awaitProposal',
);

export type Fit = { edits: TextEdit[]; text: string } | { conflict: string };

/** Fits a change to its file's `current` text, which is missing if there is no such file. It needs no hub. */
export const FitChange = new RequestType<{ change: FileChange; current?: string }, Fit, void>(
  'signalbox/fitChange',
);
