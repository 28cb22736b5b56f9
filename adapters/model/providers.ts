import type { BaseChatModel, BaseChatModelCallOptions } from '@langchain/core/language_models/chat_models';
import { authorizationOf } from '../kit/http/login.ts';
import type { ModelSettings } from './settings.ts';
import { completions } from './wire/completions.ts';
import { messages } from './wire/messages.ts';
import { responses } from './wire/responses.ts';
import type { Wire } from './wire/wire.ts';

interface ChatOptions {
  model: string;
  maxTokens: number;
  /** For the provider's own SDK. */
  client: { baseURL: string; fetch: typeof fetch; logLevel: 'off' };
}

interface Provider {
  usualUrl: string;
  wire: Wire;
  /** The configured URL as the SDK expects it. */
  baseOf(url: string): string;
  headers(apiKey: string | undefined): Record<string, string>;
  chatModel(options: ChatOptions): Promise<BaseChatModel<BaseChatModelCallOptions & { tools?: object[] }>>;
}

/** The SDKs insist on a key, and would take one from the environment. Their headers are never sent. */
const NO_KEY_NO_RETRY = { apiKey: 'unused', maxRetries: 0 };

const OPENAI: Omit<Provider, 'wire' | 'chatModel'> = {
  usualUrl: 'https://api.openai.com/v1',
  baseOf: (url) => url.replace(/\/$/, ''),
  headers: (token) => authorizationOf({ token }),
};

export const providers: Record<ModelSettings['provider'], Provider> = {
  openai: {
    ...OPENAI,
    wire: completions,
    async chatModel({ client, ...options }) {
      // Chat completions is the one API that every compatible server has.
      const { ChatOpenAICompletions } = await import('@langchain/openai');
      return new ChatOpenAICompletions({ ...options, ...NO_KEY_NO_RETRY, configuration: client });
    },
  },
  'openai-responses': {
    ...OPENAI,
    wire: responses,
    async chatModel({ client, ...options }) {
      const { ChatOpenAIResponses } = await import('@langchain/openai');
      return new ChatOpenAIResponses({
        ...options,
        ...NO_KEY_NO_RETRY,
        configuration: client,
        // By default this API keeps each prompt, and makes every parameter of a tool a required one.
        zdrEnabled: true,
        supportsStrictToolCalling: false,
      });
    },
  },
  anthropic: {
    wire: messages,
    usualUrl: 'https://api.anthropic.com',
    baseOf: (url) => url.replace(/(\/v1)?\/?$/, ''),
    headers: (apiKey) => ({ 'anthropic-version': '2023-06-01', ...(apiKey && { 'x-api-key': apiKey }) }),
    async chatModel({ client, ...options }) {
      const { ChatAnthropic } = await import('@langchain/anthropic');
      return new ChatAnthropic({
        ...options,
        ...NO_KEY_NO_RETRY,
        anthropicApiUrl: client.baseURL,
        clientOptions: client,
      });
    },
  },
};
