import type { ResolveHook } from 'node:module';

const KITS = new Map([
  ['signalbox/agent', new URL('index.js', import.meta.url).href],
  ['signalbox/adapter', new URL('../../adapters/kit/index.js', import.meta.url).href],
]);

/** Gives this package's kits to a module, wherever that lies. */
export const resolve: ResolveHook = (specifier, context, next) =>
  next(KITS.get(specifier) ?? specifier, context);
