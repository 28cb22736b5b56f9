import { expect, test, vi } from 'vitest';
import { kitLog } from './log.ts';

test('a line keeps its context, masks secrets, and is dropped below the level', () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const token = `ghp_${'a1'.repeat(18)}`;
  const circular: any = { size: 1n };
  circular.self = circular;
  const log = kitLog({ agent: 'mine' }, 'warn');

  log.info('Not shown');
  log.warn(`Two\nlines ${token}`, { agent: 'other', error: new Error(token), circular });
  kitLog({}, 'silent').error('Not shown');

  const lines = write.mock.calls.map(([line]) => JSON.parse(String(line)));
  write.mockRestore();
  expect(lines).toMatchObject([
    {
      level: 'warn',
      agent: 'mine',
      msg: 'Two\nlines [REDACTED:github-token]',
      error: 'Error: [REDACTED:github-token]',
    },
  ]);
});
