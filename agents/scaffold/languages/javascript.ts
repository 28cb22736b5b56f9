import { posix } from 'node:path';
import { stemOf } from '../../../text/paths.ts';
import { bareNameOf, camel, nameParts, pascal } from '../names.ts';
import { headline, type Language } from './language.ts';
import { comments, indented, indentOf, literal, paragraphs } from './text.ts';

const EXTENSIONS = ['ts', 'tsx', 'js', 'jsx', 'mts', 'mjs', 'cts', 'cjs'];
const MODULES: Record<string, string> = { Vitest: 'vitest', Jest: '@jest/globals', 'node:test': 'node:test' };

function styleOf(source: string) {
  const count = (pattern: RegExp) => source.match(pattern)?.length ?? 0;
  return {
    quote: count(/"/g) > count(/'/g) ? '"' : "'",
    end: source === '' || /;\r?$/m.test(source) ? ';' : '',
    indent: indentOf(source, '  '),
    isCommonJs: /\brequire\(|\bmodule\.exports\b/.test(source) && !/^(import|export) /m.test(source),
  };
}

export const javascript: Language = {
  extensions: EXTENSIONS,
  testNames: [`*.{test,spec}.{${EXTENSIONS}}`, `{test,tests,__tests__}/*.{${EXTENSIONS}}`],
  manifests: ['package.json'],
  frameworks: [
    ['Vitest', /["']vitest["']|\bvi\.(fn|mock)\(/],
    ['Jest', /["'](@jest\/globals|jest|ts-jest|react-scripts)["']|\bjest\.(fn|mock)\(/],
    ['node:test', /["']node:test["']|node --test/],
    ['Mocha', /["']mocha["']/],
  ],
  usualTestPath: (source) => posix.join(posix.dirname(source), `*.test${posix.extname(source)}`),

  writeTests({ ticket, model }, framework) {
    const { quote, end, indent, isCommonJs } = styleOf(model.text);
    const it = /^[ \t]*test\(/m.test(model.text) && framework !== 'Mocha' ? 'test' : 'it';
    const pending = framework === 'Mocha' ? it : `${it}.todo`;
    const module = MODULES[framework] ?? '';
    // Jest, and Vitest if so configured, give tests their functions as globals.
    const needsImport =
      module !== '' && (model.text.includes(module) || (model.text === '' && framework !== 'Jest'));
    const from = literal(module, quote);
    const imports = isCommonJs
      ? `const { describe, ${it} } = require(${from})`
      : `import { describe, ${it} } from ${from}`;
    const tests = ticket.cases.map(({ title, notes }) => [
      ...comments('//', notes),
      `${pending}(${literal(title, quote)})${end}`,
    ]);
    const hasNotes = tests.some(({ length }) => length > 1);
    return paragraphs(needsImport ? [imports + end] : [], [
      `describe(${literal(headline(ticket), quote)}, () => {`,
      ...indented(indent, hasNotes ? paragraphs(...tests) : tests.flat()),
      `})${end}`,
    ]);
  },

  writeSource({ path, ticket, model }) {
    const { quote, end, indent, isCommonJs } = styleOf(model.text);
    const parts = nameParts(stemOf(path));
    const isClass = /^(export (default )?)?class /m.test(model.text);
    // One word alone could be a reserved one.
    const functionName = parts.length > 1 ? camel(parts) : camel(['handle', ...parts]);
    const name = isClass || /^[A-Z]/.test(bareNameOf(path)) ? pascal(parts) : functionName;
    const exported = isCommonJs ? '' : 'export ';
    const body = `${indent}throw new Error(${literal(`${ticket.key} is not implemented yet`, quote)})${end}`;
    const declaration = isClass
      ? [`${exported}class ${name} {}`]
      : [`${exported}function ${name}() {`, body, '}'];
    return paragraphs(
      [...comments('//', [headline(ticket)]), ...declaration],
      isCommonJs ? [`module.exports = { ${name} }${end}`] : [],
    );
  },
};
