import { z } from 'zod';
import type { AddressOf } from '../../schemas/address.ts';
import { NotFound } from '../../schemas/errors.ts';
import type { Comments, Posted, Reply, Thread } from '../../schemas/ports/reply.ts';
import { renderPlain } from '../kit/markup/plain.ts';
import { renderWithin } from '../kit/markup/within.ts';
import { type JenkinsApi, Text } from './api.ts';
import { pathOf } from './jobs.ts';

type BuildThread = Thread<AddressOf<'build'>>;

const LONGEST = 1800;
const DESCRIPTION = { tree: 'description', answer: z.object({ description: Text }) };

/**
 * Jenkins shows a description as plain text, HTML or Markdown, and does not say which. An escape would be
 * right for only one of them, so what could start markup, or forge our own frame, becomes a look-alike.
 */
export const asText = (text: string): string =>
  text
    .replaceAll('<', '‹')
    .replaceAll('>', '›')
    .replace(/&(?=[#a-z])/gi, '＆')
    .replace(/!(?=\[)|\](?=\()/g, '$& ')
    .replace(/\[(?=\/?signalbox)/gi, '［');

const opening = (marker: string) => `[Signalbox ${marker}]`;
const CLOSING = '[/Signalbox]';

/** What stands before and after our block. A block whose end someone has cut off is its opening alone. */
function around(description: string, marker: string): [string, string] | undefined {
  const start = description.indexOf(opening(marker));
  if (start < 0) return undefined;
  const rest = description.slice(start + opening(marker).length);
  const next = /\[\/Signalbox\]|\[Signalbox /.exec(rest);
  return [
    description.slice(0, start),
    next?.[0] === CLOSING ? rest.slice(next.index + CLOSING.length) : rest,
  ];
}

const blockOf = (marker: string, reply: Reply): string =>
  [opening(marker), renderWithin(LONGEST, reply, (document) => asText(renderPlain(document))), CLOSING].join(
    '\n',
  );

/** A verdict as a block in its build's description. The thread is that one build: the next build has its own. */
export function buildDescriptions(api: JenkinsApi): Comments<AddressOf<'build'>> {
  const read = async ({ address, signal }: BuildThread) =>
    (await api.ask(pathOf(address.build), DESCRIPTION, signal)).description ?? '';
  const posted = ({ address, marker }: BuildThread): Posted => ({ id: marker, url: address.build.url });

  // Jenkins can only replace a whole description, so two agents that edited it at once would lose one's block.
  let lastEdit: Promise<unknown> = Promise.resolve();
  function edit(thread: BuildThread, change: (description: string) => string): Promise<void> {
    const done = lastEdit.then(async () =>
      api.describe(thread.address.build, change(await read(thread)), thread.signal),
    );
    lastEdit = done.catch(() => {});
    return done;
  }

  const replace = (thread: BuildThread, block: string) =>
    edit(thread, (description) => {
      const sides = around(description, thread.marker);
      if (!sides) throw new NotFound("the verdict is no longer in the build's description");
      return sides.join(block);
    });

  return {
    // Writing again replaces the same block, so there is no double to wait for.
    settleMs: 0,
    find: async (thread) => (around(await read(thread), thread.marker) ? [posted(thread)] : []),
    async create(thread, reply) {
      await edit(thread, (description) =>
        (around(description, thread.marker) ?? [description && `${description}\n\n`, '']).join(
          blockOf(thread.marker, reply),
        ),
      );
      return posted(thread);
    },
    update: (thread, _posted, reply) => replace(thread, blockOf(thread.marker, reply)),
    remove: (thread) => replace(thread, ''),
  };
}
