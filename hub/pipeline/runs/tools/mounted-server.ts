import { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv';
import { textOf } from '../../../../bus/mcp.ts';
import type { Peer } from '../../../../bus/peer.ts';
import type { McpServerSettings } from '../../../../schemas/config/mcp-server.ts';
import { Refused } from '../../../../schemas/errors.ts';
import type { ToolScope } from '../../../../schemas/ports/tools.ts';
import { MountedArguments, type MountedResult } from '../../../../schemas/tools/mounted.ts';

type Validate = (args: unknown) => { errorMessage?: string };

/** It reads a schema as 2020-12, unless that names another dialect. */
const validators = new AjvJsonSchemaValidator();

/** A schema that cannot be compiled leaves the checking to its server. */
function validatorOf(schema: object): Validate | undefined {
  try {
    return validators.getValidator({ ...schema, $id: undefined });
  } catch {
    return undefined;
  }
}

/** One mounted server. If it has gone away, the next call starts or reaches it again. */
export class MountedServer {
  readonly #closing = new AbortController();
  #peer: Promise<Peer> | undefined;
  #validators: Map<string, Validate | undefined> | undefined;

  constructor(
    private readonly settings: McpServerSettings & { allow: string[] },
    private readonly dir: string,
  ) {}

  connect(): Promise<Peer> {
    const forget = () => {
      this.#peer = undefined;
    };
    if (!this.#peer) {
      this.#peer = this.#open();
      this.#peer.then(({ lost }) => lost).then(forget, forget);
    }
    return this.#peer;
  }

  /** What the server's own schema has against a call, once that is known. */
  faultIn(tool: string, args: unknown): string | undefined {
    if (this.#validators?.has(tool) === false) return 'the server has no such tool';
    return this.#validators?.get(tool)?.(args).errorMessage;
  }

  async call(
    name: string,
    args: Record<string, unknown>,
    { event, signal }: ToolScope,
  ): Promise<MountedResult> {
    const peer = await this.connect();
    const answer = await peer.call({ name, arguments: args, meta: { trace_id: event.trace_id } }, signal);
    if (answer.isError) throw new Refused(textOf(answer) || `${name} failed`);
    return { text: textOf(answer), data: MountedArguments.safeParse(answer.structuredContent).data };
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#peer?.then(
      (peer) => peer.close(),
      () => {},
    );
  }

  async #open(): Promise<Peer> {
    const { connectToPeer } = await import('../../../../bus/peer.ts');
    const peer = await connectToPeer(this.settings, this.dir, this.#closing.signal);
    const allowed = peer.tools.filter(({ name }) => this.settings.allow.includes(name));
    this.#validators = new Map(allowed.map(({ name, inputSchema }) => [name, validatorOf(inputSchema)]));
    return peer;
  }
}
