import { defineAdapter } from '../../schemas/ports/adapter.ts';
import type { Chat } from './chat.ts';
import { ModelSettings } from './settings.ts';

export default defineAdapter({
  settings: ModelSettings,

  connect(settings) {
    let loading: Promise<Chat> | undefined;
    const chat = () => (loading ??= import('./chat.ts').then(({ Chat }) => new Chat(settings)));
    return { tools: { model: async (args, { signal }) => (await chat()).ask(args, signal) } };
  },
});
