import type { Statuses } from '../../../schemas/ports/reply.ts';
import { oneLine } from '../../../text/wording.ts';
import type { Forge } from './forge.ts';
import { ifMissing } from './rest.ts';

/** GitHub's limit, which is the lowest. */
const DESCRIPTION_CHARS = 140;

/** Forges show a description as plain text, and GitHub refuses characters that take four bytes. */
const plain = (prose: string): string =>
  oneLine(prose.replaceAll('`', '').replace(/[\u{10000}-\u{10ffff}]/gu, '?'), DESCRIPTION_CHARS);

export const commitStatuses = (forge: Forge): Statuses => ({
  set: ({ repository, commit }, status, signal) =>
    forge
      .repository(repository, signal)
      .setStatus(commit, { ...status, description: plain(status.description) }),

  isClosed: async (repository, number, signal) =>
    (await forge.repository(repository, signal).pullRequest(number).catch(ifMissing))?.isOpen === false,
});
