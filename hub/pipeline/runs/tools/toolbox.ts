import type { Project } from '../../../../schemas/config/project.ts';
import { Refused, Unavailable } from '../../../../schemas/errors.ts';
import type { ToolHandlers, ToolScope } from '../../../../schemas/ports/tools.ts';
import { parseArguments, type ToolContract } from '../../../../schemas/tools/contract.ts';
import { isToolName, tools } from '../../../../schemas/tools/index.ts';
import { MountedResult } from '../../../../schemas/tools/mounted.ts';
import type { Setup } from '../../../policy/setup.ts';
import { RateLimits } from './rate-limits.ts';

const USUAL_TIMEOUT_MS = 30_000;

type Handler = (args: unknown, scope: ToolScope) => Promise<unknown>;

interface Provided {
  contract: ToolContract;
  handler: Handler;
}

/** Finds who provides a tool, and holds both sides of a call to its contract. */
export class Toolbox {
  readonly #own: ToolHandlers = {};
  readonly #mounted = new Map<string, Provided>();
  readonly #rates = new RateLimits();

  constructor(private readonly setup: () => Setup) {}

  /** For the tools that the hub provides itself. */
  add(handlers: ToolHandlers): void {
    Object.assign(this.#own, handlers);
  }

  mount(tool: string, contract: ToolContract, handler: Handler): void {
    this.#mounted.set(tool, { contract, handler });
  }

  contractOf(tool: string): ToolContract | undefined {
    return isToolName(tool) ? tools[tool] : this.#foreign(tool)?.contract;
  }

  whyMissing(tool: string): string | undefined {
    if (!this.contractOf(tool)) return 'this hub knows no such tool';
    return this.#handlerOf(tool, []) ? undefined : 'nothing in the config provides it';
  }

  /** Arguments that could never be used are refused first, so that nobody is asked about them. */
  whyApprove(tool: string, args: unknown, project: Project | undefined): string | undefined {
    const contract = this.contractOf(tool);
    if (!contract?.writes && !contract?.approval) return undefined;
    const parsed = parseArguments(tool, contract, args);
    return contract.approval
      ? contract.approval(parsed, project)
      : `${tool} changes something outside the hub.`;
  }

  /** The result is redacted. */
  async call(tool: string, args: unknown, scope: ToolScope): Promise<unknown> {
    const contract = this.contractOf(tool);
    const handler = this.#handlerOf(tool, [scope.event.source.connection, scope.project?.repo?.forge]);
    if (!contract || !handler) throw new Refused(`${tool} is not available: ${this.whyMissing(tool)}`);

    const parsed = parseArguments(tool, contract, args);
    await this.#rates.awaitTurn(tool, contract, scope);
    const result = await withDeadline(tool, contract.timeoutMs ?? USUAL_TIMEOUT_MS, scope.signal, (signal) =>
      handler(parsed, { ...scope, signal }),
    );
    return this.setup().redact(contract.output.parse(result));
  }

  /** A mount's tool or an adapter's own. Agents see no difference. */
  #foreign(tool: string): Provided | undefined {
    const [, connection = '', name = ''] = /^([^.]+)\.(.+)$/.exec(tool) ?? [];
    const offered = this.setup().connections.get(connection)?.ownTools ?? {};
    const own = Object.hasOwn(offered, name) ? offered[name] : undefined;
    if (!own) return this.#mounted.get(tool);
    return {
      contract: { ...own, output: MountedResult },
      handler: async (args, scope) => {
        // The caller has parsed them with this tool's input.
        const result = await own.run(args as Record<string, unknown>, scope);
        // Masked before it becomes text, in which a secret may be escaped beyond recognition.
        const data = this.setup().redact(own.output.parse(result));
        return { text: JSON.stringify(data), data };
      },
    };
  }

  /** Of several connections that have the tool, those that the event and its project name come first. */
  #handlerOf(tool: string, preferred: (string | undefined)[]): Handler | undefined {
    if (!isToolName(tool)) return this.#foreign(tool)?.handler;
    const { connections, tools: unconnected } = this.setup();
    const providers = [...preferred, ...connections.keys()].map((name) => connections.get(name ?? '')?.tools);
    // The caller parses the arguments with this very tool's contract.
    return [this.#own, unconnected, ...providers].find((provider) => provider?.[tool])?.[tool] as
      | Handler
      | undefined;
  }
}

async function withDeadline<Result>(
  tool: string,
  ms: number,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  outer.throwIfAborted();
  const controller = new AbortController();
  const { signal } = controller;
  const passOn = () => controller.abort(outer.reason);
  const timer = setTimeout(
    () => controller.abort(new Unavailable(`${tool} took longer than ${ms / 1000} s`)),
    ms,
  );
  outer.addEventListener('abort', passOn);
  try {
    const aborted = new Promise<never>((_, reject) =>
      signal.addEventListener('abort', () => reject(signal.reason)),
    );
    return await Promise.race([work(signal), aborted]);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', passOn);
  }
}
