import type { z } from 'zod';
import type { Problem } from './file.ts';

export function problemsOf({ issues }: z.ZodError, at: PropertyKey[] = []): Problem[] {
  return issues.flatMap((issue) => {
    const path = [...at, ...issue.path];
    if (issue.code === 'unrecognized_keys')
      return issue.keys.map((key) => ({ path: [...path, key], message: 'is not a setting' }));
    if (issue.code === 'invalid_key') return { path, message: issue.issues[0]?.message ?? issue.message };
    return { path, message: issue.message };
  });
}

export const sayWhenMissing = {
  error: ({ input }: { input?: unknown }) => (input === undefined ? 'is missing' : undefined),
};
