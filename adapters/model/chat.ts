import {
  AIMessage,
  type BaseMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
} from '@langchain/core/messages';
import { messageOf, Unavailable } from '../../schemas/errors.ts';
import type { ParsedArguments, ToolResult } from '../../schemas/tools/index.ts';
import type { ModelMessage } from '../../schemas/tools/model.ts';
import { HttpClient } from '../kit/http/client.ts';
import { estimateTokens, fitPrompt } from './budget.ts';
import { providers } from './providers.ts';
import type { ModelSettings } from './settings.ts';

const LARGEST_ANSWER_BYTES = 1024 * 1024;

function toLangChain(message: ModelMessage): BaseMessage {
  switch (message.role) {
    case 'system':
      return new SystemMessage(message.content);
    case 'user':
      return new HumanMessage(message.content);
    case 'tool':
      return new ToolMessage(message.content, message.tool_call_id);
    case 'assistant': {
      const tool_calls = message.tool_calls?.map(({ id, name, arguments: args }) => ({ id, name, args }));
      return new AIMessage({ content: message.content, tool_calls });
    }
  }
}

/** LangChain writes each provider's requests and reads its answers. The shared HTTP client carries them. */
export class Chat {
  readonly #http: HttpClient;
  readonly #base: string;

  constructor(private readonly settings: ModelSettings) {
    const provider = providers[settings.provider];
    this.#base = provider.baseOf(settings.url ?? provider.usualUrl);
    const headers = () => ({ 'content-type': 'application/json', ...provider.headers(settings.apiKey) });
    this.#http = new HttpClient({ ...settings, url: this.#base, service: 'The model', headers });
  }

  async ask(args: ParsedArguments<'model'>, signal?: AbortSignal): Promise<ToolResult<'model'>> {
    const startedAt = performance.now();
    const messages = fitPrompt(args.messages, args.tools, this.settings.maxInputTokens);
    const {
      text,
      tool_calls = [],
      usage_metadata: usage,
    } = await this.#generate({ ...args, messages }, signal);
    return {
      text,
      tool_calls: tool_calls.map(({ id, name, args }, index) => ({
        id: id || `call_${index}`,
        name,
        arguments: args,
      })),
      // A server that reports no usage must still count against the budget.
      usage: {
        input_tokens: usage?.input_tokens || estimateTokens([messages, args.tools]),
        output_tokens: usage?.output_tokens || estimateTokens([text, tool_calls]),
      },
      duration_ms: Math.round(performance.now() - startedAt),
    };
  }

  async #generate(args: ParsedArguments<'model'>, outer: AbortSignal | undefined): Promise<AIMessage> {
    const { provider, model, maxOutputTokens, timeout } = this.settings;
    // The SDKs would pass off our error as a lost connection.
    let failure: unknown;
    const fetch = (url: unknown, init?: RequestInit) =>
      this.#post(String(url), String(init?.body), Math.min(timeout, args.timeout_ms), outer).catch(
        (error: unknown) => {
          failure = error;
          throw error;
        },
      );
    const chat = await providers[provider].chatModel({
      model,
      maxTokens: Math.min(args.max_tokens ?? maxOutputTokens, maxOutputTokens),
      client: { baseURL: this.#base, fetch, logLevel: 'off' },
    });

    const tools = args.tools.map((tool) => ({ type: 'function', function: tool }));
    try {
      // `invoke` would add callbacks, by which a variable in the environment sends each prompt to LangSmith.
      const { generations } = await chat._generate(
        args.messages.map(toLangChain),
        tools.length > 0 ? { tools } : {},
      );
      const message = generations[0]?.message;
      if (!AIMessage.isInstance(message)) throw new Error('it holds no message');
      return message;
    } catch (error) {
      throw failure ?? new Unavailable(`The model gave an unexpected answer: ${messageOf(error)}`);
    }
  }

  async #post(
    url: string,
    body: string,
    timeoutMs: number,
    outer: AbortSignal | undefined,
  ): Promise<Response> {
    const deadline = AbortSignal.timeout(timeoutMs);
    const signal = AbortSignal.any(outer ? [deadline, outer] : [deadline]);
    const path = url.slice(this.#base.length);
    try {
      const { text } = await this.#http.send({
        method: 'POST',
        path,
        body,
        maxBytes: LARGEST_ANSWER_BYTES,
        signal,
      });
      return new Response(text, { headers: { 'content-type': 'application/json' } });
    } catch (error) {
      throw deadline.aborted
        ? new Unavailable(`The model did not answer within ${timeoutMs / 1000} s`)
        : error;
    }
  }
}
