import type { NapiConfig, SgNode } from '@ast-grep/napi';
import picomatch from 'picomatch';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { parseOr } from '../../../schemas/parse.ts';
import type { Finding } from '../../../schemas/report.ts';
import { isPlainGlob, PLAIN_GLOB } from '../../../text/paths.ts';
import { oneLine } from '../../../text/wording.ts';
import { parse, parserFor } from './parsers.ts';
import { changedLineIn, type Source } from './source.ts';

/** ast-grep checks what is inside. */
const matcherPart = <Part>() => z.custom<Part>((value) => value instanceof Object, 'expected a mapping');

const Globs = z.array(z.string().min(1).refine(isPlainGlob, PLAIN_GLOB));

const RuleFile = z.object({
  id: z.string().min(1),
  language: z.string(),
  severity: z.enum(['off', 'hint', 'info', 'warning', 'error']).default('warning'),
  message: z.string().optional(),
  note: z.string().optional(),
  files: Globs.optional(),
  ignores: Globs.default([]),
  fix: z.unknown().optional(),
  rule: matcherPart<NapiConfig['rule']>(),
  constraints: matcherPart<NapiConfig['constraints']>().optional(),
  utils: matcherPart<NapiConfig['utils']>().optional(),
  transform: z.unknown().optional(),
});

export interface TeamRule {
  id: string;
  /** The path of its rule file. */
  definedIn: string;
  files?: string[];
  appliesTo(path: string): boolean;
  check(source: Required<Source>): Iterable<Finding>;
}

const filledIn = (template: string, node: SgNode, text: string): string =>
  template.replace(/\$(\$\$)?([A-Z_][A-Z\d_]*)/g, (variable, many: string | undefined, name: string) => {
    if (!many) return node.getMatch(name)?.text() ?? node.getTransformed(name) ?? variable;
    const parts = node.getMultipleMatches(name);
    return text.slice(parts[0]?.range().start.index ?? 0, parts.at(-1)?.range().end.index ?? 0);
  });

/** The whole lines of a match, with the match replaced. */
function replaced(node: SgNode, text: string, replacement: string): string {
  const { start, end } = node.range();
  const before = text.slice(text.lastIndexOf('\n', start.index) + 1, start.index);
  const lineEnd = text.indexOf('\n', end.index);
  return before + replacement.trimEnd() + text.slice(end.index, lineEnd < 0 ? undefined : lineEnd);
}

function compile(settings: z.infer<typeof RuleFile>, definedIn: string): TeamRule {
  const { id, language, severity, message = id, note = '', files, ignores, fix, ...matcher } = settings;
  const parser = parserFor(language);
  if (!parser) throw new Error(`the language "${language}" is not supported`);
  // ast-grep looks at a rule only when it is first used.
  parse(parser.name, '').root().find(matcher);
  const isIncluded = picomatch(files ?? '**', { dot: true, ignore: ignores });

  return {
    id,
    definedIn,
    files,
    appliesTo: (path) => parser.files.test(path) && isIncluded(path),
    *check({ path, text, added }) {
      const changed = new Set(added.map(({ line }) => line));
      for (const node of parse(parser.name, text).root().findAll(matcher)) {
        const [first, last] = [node.range().start.line + 1, node.range().end.line + 1];
        const line = changedLineIn(changed, first, last);
        if (line === undefined) continue;

        const place = { file: path, origin: 'repository' } as const;
        const content =
          typeof fix === 'string' && line === first
            ? replaced(node, text, filledIn(fix, node, text))
            : undefined;
        yield {
          severity: severity === 'warning' || severity === 'error' ? severity : 'info',
          message: oneLine(`${filledIn(message, node, text)} ${note}`, 400),
          rule: id,
          ...place,
          line,
          ...(content !== undefined && {
            end_line: last,
            suggestion: { type: 'inline_snippet', content, ...place, line, end_line: last },
          }),
        };
      }
    },
  };
}

/** The rules of one ast-grep rule file. Throws, naming the cause, if any of them is broken. */
export function compileRules(yaml: string, path: string): TeamRule[] {
  return parseAllDocuments(yaml)
    .map((document) => {
      if (document.errors[0]) throw new Error(document.errors[0].message.split(':\n')[0]);
      return document.toJS();
    })
    .filter((settings) => settings !== null)
    .map((settings) => parseOr(RuleFile, settings, (problems) => new Error(problems)))
    .filter(({ severity }) => severity !== 'off')
    .map((settings) => compile(settings, path));
}
