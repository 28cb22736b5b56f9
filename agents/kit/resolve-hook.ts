import type { ResolveHook } from 'node:module';

/** Resolves `signalbox/agent` and `signalbox/adapter` from inside this package, wherever the module that asks lies. */
export const resolve: ResolveHook = (specifier, context, next) =>
  next(specifier, specifier.startsWith('signalbox/') ? { ...context, parentURL: import.meta.url } : context);
