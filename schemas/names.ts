import { z } from 'zod';

/** Names become URL segments and NATS subject tokens, so they stay plain. */
export const Name = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w-]{0,63}$/,
    'use up to 64 letters, digits, "-" and "_", starting with a letter or digit',
  );

export const TraceId = z.string().regex(/^[0-9a-f]{32}$/, 'a trace id is 32 hexadecimal digits');

export const CommitId = z.string().regex(/^[0-9a-f]{7,64}$/, 'a commit is 7 to 64 hexadecimal digits');

export const Timestamp = z.iso.datetime();

export const Labels = z.record(z.string(), z.string());
export type Labels = z.infer<typeof Labels>;

export const sharedLabels = ([first, ...others]: { labels: Labels }[]): Labels =>
  Object.fromEntries(
    Object.entries(first?.labels ?? {}).filter(([name, value]) =>
      others.every(({ labels }) => labels[name] === value),
    ),
  );
