import { expect, test } from 'vitest';
import { markerOf } from './thread-state.ts';

const FIRST_NAMES = { github: 'code', store: 'shop' };
const parts: any = {
  keyring: { hash: (...parts) => parts.join('|') },
  setup: { names: { idOf: (_, name = '') => FIRST_NAMES[name] ?? name } },
};

// Markers stand in comments and tickets that 0.1.0 wrote, so what goes into them can never change.
test.each([
  [
    { kind: 'pull_request', repository: 'acme/shop', number: 7 },
    'thread|triage|code|pull_request||acme/shop#7',
  ],
  [{ kind: 'topic', key: 'group' }, 'thread|triage|code|topic|shop|group'],
])('the marker of %j is the same before and after a rename', (address: any, marker) => {
  expect(markerOf(parts, { agent: 'triage', connection: 'code', project: 'shop', address })).toBe(marker);
  expect(markerOf(parts, { agent: 'triage', connection: 'github', project: 'store', address })).toBe(marker);
});
