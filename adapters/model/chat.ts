import {
  AIMessage,
  type BaseMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
} from '@langchain/core/messages';
import { messageOf, Refused, Unavailable } from '../../schemas/errors.ts';
import type { ParsedArguments, ToolResult } from '../../schemas/tools/index.ts';
import type { ModelMessage } from '../../schemas/tools/model.ts';
import { HttpClient } from '../kit/http/client.ts';
import { estimateTokens, fitPrompt } from './budget.ts';
import { providers } from './providers.ts';
import type { ModelSettings } from './settings.ts';
import type { Reading } from './wire/wire.ts';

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

/** LangChain writes each provider's requests and reads its answers, but for what a `Wire` adds. The shared HTTP client carries them. */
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
    const { maxInputTokens, maxOutputTokens } = this.settings;
    const messages = fitPrompt(args.messages, args.tools, maxInputTokens);
    const max_tokens = Math.min(args.max_tokens ?? maxOutputTokens, maxOutputTokens);
    const { message, calls, isCutOff } = await this.#generate({ ...args, messages, max_tokens }, signal);

    const { text, usage_metadata: reported } = message;
    // The last call of an answer that was cut off may lack some of its arguments.
    const tool_calls = isCutOff ? [] : (message.tool_calls ?? []);
    // A server that reports no usage must still count against the budget.
    const usage = {
      input_tokens: reported?.input_tokens || estimateTokens([messages, args.tools]),
      output_tokens: reported?.output_tokens || estimateTokens([text, tool_calls]),
    };
    if (isCutOff && !text.trim()) {
      const limit = max_tokens < maxOutputTokens ? 'max_tokens' : "the connection's maxOutputTokens";
      const reason = `The model used all of its ${max_tokens} tokens before it answered; raise ${limit}`;
      throw Object.assign(new Refused(reason), { usage });
    }

    return {
      text,
      tool_calls: tool_calls.map(({ id, name, args }, index) => {
        const state = (id ? calls.find((call) => call.id === id) : calls[index])?.state;
        return { id: id || `call_${index}`, name, arguments: args, ...(state && { state }) };
      }),
      ...(isCutOff && { cut_off: true }),
      usage,
      duration_ms: Math.round(performance.now() - startedAt),
    };
  }

  async #generate(
    args: ParsedArguments<'model'> & { max_tokens: number },
    outer: AbortSignal | undefined,
  ): Promise<Reading & { message: AIMessage }> {
    const { provider, model, timeout } = this.settings;
    const { wire, chatModel } = providers[provider];
    const states = args.messages.flatMap((message) =>
      message.role === 'assistant' ? (message.tool_calls ?? []).map(({ state }) => state) : [],
    );

    let request: unknown;
    let answer = '';
    // The SDKs would pass off our error as a lost connection.
    let failure: unknown;
    const fetch = async (url: unknown, init?: RequestInit) => {
      try {
        request = wire.mend(JSON.parse(String(init?.body)), states);
        answer = await this.#post(
          String(url),
          JSON.stringify(request),
          Math.min(timeout, args.timeout_ms),
          outer,
        );
        return new Response(answer, { headers: { 'content-type': 'application/json' } });
      } catch (error) {
        failure = error;
        throw error;
      }
    };
    const chat = await chatModel({
      model,
      maxTokens: args.max_tokens,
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
      return { message, ...wire.read(JSON.parse(answer), request) };
    } catch (error) {
      throw failure ?? new Unavailable(`The model gave an unexpected answer: ${messageOf(error)}`);
    }
  }

  async #post(url: string, body: string, timeoutMs: number, outer: AbortSignal | undefined): Promise<string> {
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
      return text;
    } catch (error) {
      throw deadline.aborted
        ? new Unavailable(`The model did not answer within ${timeoutMs / 1000} s`)
        : error;
    }
  }
}
