import { fstatSync } from 'node:fs';
import { type DestinationStream, destination, type Level, type Logger, pino } from 'pino';
import { codeOf } from '../../schemas/errors.ts';

const FRAMES = 4;

/** An error's message may quote a payload, so only its kind and the place where it arose are logged. */
function describeError(error: unknown) {
  if (!(error instanceof Error)) return { type: typeof error };
  const frames = error.stack
    ?.slice(error.stack.indexOf(error.message) + error.message.length)
    .trim()
    .split(/\n\s*/, FRAMES);
  return { type: error.name, code: codeOf(error), frames };
}

function openOutput(): DestinationStream {
  if (!fstatSync(2).isFile()) return destination({ dest: 2, sync: false });
  // Lines that a full disk refuses are dropped. Pino's own writer would end the hub, and then never finish its exit.
  return process.stderr.on('error', () => {});
}

/** JSON lines on standard error. Log trace ids and names from the config, never a payload, code or secret. */
export function createLog(level: Level | 'silent'): Logger {
  // No more are logged, and the NATS client makes an error for every request, whether or not it fails.
  Error.stackTraceLimit = FRAMES;
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
    },
    openOutput(),
  );
}
