/** Who calls whom. */
export class Calls {
  readonly #callees = new Map<string, Set<string>>();
  readonly #callers = new Map<string, Set<string>>();

  constructor(calls: [caller: string, callee: string][]) {
    for (const [caller, callee] of calls) {
      if (caller === callee) continue;
      this.#callees.set(caller, (this.#callees.get(caller) ?? new Set()).add(callee));
      this.#callers.set(callee, (this.#callers.get(callee) ?? new Set()).add(caller));
    }
  }

  knows = (service: string): boolean => this.#callees.has(service) || this.#callers.has(service);
  calleesOf = (service: string): string[] => [...(this.#callees.get(service) ?? [])];
  callersOf = (service: string): string[] => [...(this.#callers.get(service) ?? [])];

  /** The service and all that it depends on, nearest first, each with the caller through which it is reached. */
  reachedFrom(service: string): Map<string, string | undefined> {
    const reached = new Map<string, string | undefined>([[service, undefined]]);
    for (const caller of reached.keys())
      for (const callee of this.calleesOf(caller)) if (!reached.has(callee)) reached.set(callee, caller);
    return reached;
  }
}
