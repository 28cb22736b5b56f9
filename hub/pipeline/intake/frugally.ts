import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const HUGE_BODY = 8 * 2 ** 20;

let collect: (() => void) | undefined;

/** A huge body leaves many times its size in garbage, and V8 would let the heap grow fourfold before it collects that. */
export async function frugally<Result>(body: Buffer, work: () => Promise<Result>): Promise<Result> {
  if (body.length < HUGE_BODY) return work();
  setFlagsFromString('--expose-gc');
  setFlagsFromString('--heap-growing-percent=15');
  collect ??= runInNewContext('gc');
  // The heap's next limit is set by a collection.
  collect?.();
  try {
    return await work();
  } finally {
    setFlagsFromString('--heap-growing-percent=0');
    collect?.();
  }
}
