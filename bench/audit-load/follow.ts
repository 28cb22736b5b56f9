/** Indexes and seals as a hub does, while a second process writes: `follow.ts DIR FROM TO answered|pending`. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { auditParts } from '../../hub/audit/parts.ts';
import { openStoreOf } from './open.ts';

const args = process.argv.slice(2);
const [dir = ''] = args;
// A copy of the index spares the writer from following all that is there before it may begin.
cpSync(join(dir, 'data'), join(dir, 'writer'), { recursive: true, filter: (path) => !path.endsWith('nats') });
const parts = await openStoreOf(dir, join(dir, 'data/index.db'));
const { sealer } = auditParts(parts);

const writer = fork(new URL('write.ts', import.meta.url), args);
const written = once(writer, 'exit');
while (!(await Promise.race([written, sleep(1000)]))) await sealer.seal();
await sealer.sealEverything();

parts.journal.close();
parts.index.close();
await parts.nats.close();
process.exitCode = writer.exitCode ?? 1;
