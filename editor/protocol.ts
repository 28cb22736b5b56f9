/** What `signalbox lsp` adds to the Language Server Protocol. A client needs none of it to get diagnostics. */
import {
  NotificationType,
  NotificationType0,
  RequestType,
  RequestType0,
} from 'vscode-languageserver-protocol';
import type { Login } from '../bus/hub-api.ts';
import type { Abilities } from '../schemas/api/abilities.ts';
import type { BranchBuild } from '../schemas/api/branch.ts';

export type { Login };

export type HubStatus =
  | { state: 'signed_out' }
  | { state: 'connected'; url: string; abilities: Abilities }
  /** The hub has `refused` the token, or could not be asked. Either way the login is kept, and tried again. */
  | { state: 'refused' | 'unreachable'; reason: string };

/**
 * Replaces the server's login. The server reads none from settings, since a workspace can change those: a client
 * must take it from a place that only the user can write, such as its secret storage.
 */
export const SignIn = new RequestType<Login, HubStatus, void>('signalbox/signIn');

export const SignOut = new RequestType0<HubStatus, void>('signalbox/signOut');

export const HubStatusChanged = new NotificationType<HubStatus>('signalbox/hubStatus');

export interface BranchStatus {
  /** The URI of the repository's root. */
  root: string;
  /** Missing if no branch is checked out, or the repository has left the workspace. */
  branch?: string;
  /** The hub's name for the repository. Missing if the hub does not know it, or cannot be asked. */
  project?: string;
  build?: Omit<BranchBuild, 'failures'> & {
    /** The trace's page in the console. */
    url: string;
    /** Whether it is a build of the commit that is checked out. */
    is_of_head: boolean;
    can_fix: boolean;
  };
}

/** Sent for each repository whenever its status changes. */
export const BranchStatusChanged = new NotificationType<BranchStatus>('signalbox/branchStatus');

/** The server asks the hub only while the user works. This tells it of work that it cannot see, such as a window gaining focus. */
export const UserIsActive = new NotificationType0('signalbox/userIsActive');

/** Starts the fix agent on a build that `can_fix`. Answers with the new trace. */
export const AskForFix = new RequestType<{ trace_id: string }, { trace_id: string; url: string }, void>(
  'signalbox/askForFix',
);
