import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { vi } from 'vitest';
import { startSink } from '../support/http.ts';
import { cleanUp, freePort } from '../support/scratch.ts';

/** Serves the model that `test/model/run` installed. Gives its OpenAI-compatible URL. */
export async function startLlama(): Promise<string> {
  const model = process.env.SIGNALBOX_TEST_GGUF;
  if (!model) throw new Error('Run this with "npm run test:model", which installs the model.');
  const port = await freePort();
  const options = `--host 127.0.0.1 --port ${port} --ctx-size 8192 --parallel 1 --threads 1 --flash-attn on --device none --cache-ram 0 --offline`;
  const server = spawn('llama-server', ['--model', model, ...options.split(' ')], { stdio: 'ignore' });
  cleanUp(() => server.kill('SIGKILL') && once(server, 'exit'));
  await vi.waitUntil(
    () =>
      fetch(`http://127.0.0.1:${port}/health`).then(
        ({ ok }) => ok,
        () => false,
      ),
    60_000,
  );
  return `http://127.0.0.1:${port}/v1`;
}

/** An answer's schema with every field filled in, short, and with a file chosen from these. */
function narrowed(schema: any, files: string[], name = ''): any {
  const { anyOf, type, properties, items, ...rest } = schema;
  if (anyOf) return { anyOf: anyOf.map((each: any) => narrowed(each, files, name)) };
  if (properties) {
    const fields = Object.entries(properties).map(([key, each]) => [key, narrowed(each, files, key)]);
    return { type, properties: Object.fromEntries(fields), required: Object.keys(properties) };
  }
  if (items) return { type, items: narrowed(items, files), minItems: 1, maxItems: 2 };
  if (type === 'integer') return { type, minimum: 1, maximum: 20 };
  if (type !== 'string') return { type, ...rest };
  return ['file', 'path'].includes(name) ? { enum: files } : { type, minLength: 1, maxLength: 160 };
}

/**
 * A model this small seldom writes the JSON asked for, and so would never reach the later checks.
 * Behind this proxy llama.cpp's grammar makes it. The words, lines and patches are still its own.
 */
export async function heldToSchemas(url: string, files: string[]): Promise<string> {
  const proxy = await startSink(async ({ json: { tools: _tools, ...request } }) => {
    const schema = narrowed(JSON.parse(request.messages[0].content.split('\n').at(-1)), files);
    const answer = await fetch(`${url}/chat/completions`, {
      method: 'POST',
      body: JSON.stringify({ ...request, response_format: { type: 'json_schema', json_schema: { schema } } }),
    }).catch(() => undefined);
    return { status: answer?.status ?? 502, body: await answer?.text() };
  });
  return proxy.url;
}
