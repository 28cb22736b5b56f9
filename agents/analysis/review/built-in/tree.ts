import type { SgNode } from '@ast-grep/napi';
import type { Finding } from '../../../../schemas/report.ts';
import { isIllustration } from '../file-kinds.ts';
import { parse } from '../parsers.ts';
import type { Source } from '../source.ts';
import { rule } from './catalogue.ts';
import { appliesTo, findingOf, LONGEST_LINE } from './finding.ts';
import { type Flow, flowsIn } from './flow/index.ts';
import type { Script } from './script.ts';
import { damageIn, type Fault, provenFaults } from './syntax/index.ts';
import type { TreeRule } from './tree-rules.ts';

export interface TreeResult {
  findings: Finding[];
  /** Why the tree cannot be trusted in full. */
  unchecked?: string;
}

function* matchesOf(
  rule: TreeRule,
  root: SgNode,
  path: string,
  added: Map<number, string>,
): Generator<Finding> {
  for (const node of rule.find(root)) {
    const { start, end } = node.range();
    const text = added.get(start.line + 1);
    if (text === undefined) continue;
    const replacement = start.line === end.line ? rule.fix?.(node.text()) : undefined;
    const fixed = replacement && text.slice(0, start.column) + replacement + text.slice(end.column);
    yield findingOf(rule, path, start.line + 1, fixed);
  }
}

function findingOfFlow({ rule: id, line, callLine, requestLine = line }: Flow, path: string): Finding {
  const known = rule(id);
  const way = [
    requestLine !== line && ` It comes from the request on line ${requestLine}.`,
    callLine !== line && ` The call is on line ${callLine}.`,
  ];
  return findingOf({ ...known, message: known.message + way.filter(Boolean).join('') }, path, line);
}

/** The first fault that an added line can be to blame for. */
function syntaxError(faults: Fault[], { path, added }: Source): Finding | undefined {
  for (const { reason, line, from, to } of faults) {
    const suspects = added.filter((each) => each.line >= from && each.line <= to && each.text.trim() !== '');
    const blamed = suspects.find((each) => each.line === line) ?? suspects[0];
    if (!blamed) continue;
    const message = `Syntax error${blamed.line === line ? '' : ` on line ${line}`}: ${reason}.`;
    return findingOf({ id: 'syntax-error', severity: 'error', message }, path, blamed.line);
  }
  return undefined;
}

export function checkTree(source: Source, script: Script, rules: TreeRule[]): TreeResult {
  const { path } = source;
  const { text, parser, lexicon, language } = script;
  const added = new Map(
    source.added.filter((each) => each.text.length <= LONGEST_LINE).map((each) => [each.line, each.text]),
  );
  const addedText = [...added.values()].join('\n');
  const root = parse(parser, text).root();

  const findings = rules
    .filter((each) => each.language === lexicon && appliesTo(each, path) && each.sign.test(addedText))
    .flatMap((each) => [...matchesOf(each, root, path, added)]);
  const flows = isIllustration(path) ? [] : flowsIn(root, text, language, new Set(added.keys()));
  // A migration pastes in what its author wrote.
  for (const flow of flows)
    if (flow.requestLine || !/migrat/i.test(path)) findings.push(findingOfFlow(flow, path));

  const damage = damageIn(root);
  const faults = provenFaults(path, script, damage);
  const error = syntaxError(faults, source);
  if (error) return { findings: [...findings, error] };
  if (faults[0])
    return { findings, unchecked: `could not be read in full: line ${faults[0].line} has a syntax error` };
  if (damage[0])
    return {
      findings,
      unchecked: `could not be read in full: the parser does not know the syntax near line ${damage[0].range().start.line + 1}`,
    };
  return { findings };
}
