import { describe, expect, test } from 'vitest';
import { SIGNAL } from '../../../test/support/forge.ts';
import { HEAD, STAND_IN_FORGES } from '../../../test/support/stand-in-forges.ts';

const ADDRESS = { kind: 'commit', repository: 'acme/shop', commit: HEAD };
const NAME = 'signalbox/tests';

describe.each(STAND_IN_FORGES)('%s', (_, start) => {
  test('a status can be set again and again, with any text', async () => {
    const { code, repository } = await start();
    const set = (state: string, description = 'Waiting') =>
      code.statuses.set(ADDRESS, { name: NAME, state, description, url: 'https://hub.example/t' }, SIGNAL);
    await set('pending');
    await set('pending');
    expect(repository.status(HEAD, NAME)).toMatchObject({ state: 'pending', url: 'https://hub.example/t' });

    await set('failure', `\`pays in 💶\`\nfailed ${'x'.repeat(300)}`);
    const { state, description } = repository.status(HEAD, NAME);
    expect(state).toMatch(/^fail/);
    expect(description).toMatch(/^pays in \? failed x+…$/);
    expect(description).toHaveLength(140);
  });
});
