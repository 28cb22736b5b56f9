import { extensionOf } from '../../../../text/paths.ts';
import type { Language } from './flow/scope.ts';
import { go } from './languages/go.ts';
import { java } from './languages/java.ts';
import { javascript } from './languages/javascript.ts';
import { python } from './languages/python.ts';
import type { Text } from './syntax/index.ts';

/** A file's code in one language. Each character is where it is in the file. */
export interface Script extends Text {
  language: Language;
}

const ecmaScript = (parser: string) => ({ parser, lexicon: 'javascript', language: javascript }) as const;

const BY_EXTENSION = new Map<string, Omit<Script, 'text'>>([
  ['java', { parser: 'java', lexicon: 'java', language: java }],
  ['py', { parser: 'python', lexicon: 'python', language: python }],
  ['go', { parser: 'go', lexicon: 'go', language: go }],
  ...['js', 'jsx', 'mjs', 'cjs'].map((extension) => [extension, ecmaScript('JavaScript')] as const),
  ...['ts', 'mts', 'cts'].map((extension) => [extension, ecmaScript('TypeScript')] as const),
  ['tsx', ecmaScript('Tsx')],
]);

const VUE_SCRIPT =
  /<!--[\s\S]*?(?:-->|$(?![\s\S]))|^([ \t]*<script\b((?:"[^"]*"|'[^']*'|[^<>"'])*)(?<!\/)>)([\s\S]*?)(?:<\/script>|$(?![\s\S]))/gm;

const blank = (text: string): string => text.replace(/[^\n]+/g, (line) => ' '.repeat(line.length));

function scriptOfVue(file: string): Script | undefined {
  let [text, extension] = ['', 'js'];
  for (const { 1: tag, 2: attributes = '', 3: code, index } of file.matchAll(VUE_SCRIPT)) {
    if (tag === undefined || /\btype=["'](?!module|text\/javascript)/.test(attributes)) continue;
    extension = /\blang=["']?(\w+)/.exec(attributes)?.[1] ?? extension;
    text += blank(file.slice(text.length, index + tag.length)) + code;
  }
  const kind = BY_EXTENSION.get(extension);
  return kind && { ...kind, text };
}

/** Since Go 1.26 `new` takes a value too, which the grammar can read only as another function's argument. */
const NEW_OF_VALUE = /\bnew\((?!\**(\[|map\[|chan\b|func\b|struct\b|interface\b))/g;

export const hasParser = (path: string): boolean =>
  path.endsWith('.vue') || BY_EXTENSION.has(extensionOf(path));

export function scriptIn(path: string, text: string): Script | undefined {
  if (path.endsWith('.vue')) return scriptOfVue(text);
  const kind = BY_EXTENSION.get(extensionOf(path));
  if (kind?.parser === 'go') return { ...kind, text: text.replace(NEW_OF_VALUE, 'New(') };
  // TypeScript's grammar reads most of Flow.
  const isFlow = kind?.parser === 'JavaScript' && /@flow\b/.test(text);
  return kind && { ...kind, ...(isFlow && { parser: 'Tsx' }), text };
}
