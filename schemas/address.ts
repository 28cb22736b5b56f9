import { z } from 'zod';
import { BuildRef } from './events.ts';

/** The thread that a reply belongs in. */
export const Address = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('pull_request'), repository: z.string(), number: z.int() }),
  z.object({ kind: z.literal('issue'), key: z.string() }),
  z.object({ kind: z.literal('build'), build: BuildRef }),
  z.object({ kind: z.literal('commit'), repository: z.string(), commit: z.string() }),
  // A thread that the hub starts itself, such as an incident's ticket or a chat message.
  z.object({ kind: z.literal('topic'), key: z.string() }),
]);
export type Address = z.infer<typeof Address>;
export type AddressOf<Kind extends Address['kind']> = Extract<Address, { kind: Kind }>;

export function describeAddress(address: Address): string {
  switch (address.kind) {
    case 'pull_request':
      return `${address.repository}#${address.number}`;
    case 'commit':
      return `${address.repository}@${address.commit}`;
    case 'issue':
    case 'topic':
      return address.key;
    case 'build':
      return `${address.build.job} #${address.build.number}`;
  }
}
