import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import { matchesOf, type Secret } from './secret.ts';

/** These judge whole files or URLs, or would let a comment in the text switch the masking off. */
const NOT_FOR_TOKENS = /-(aws|gcp|privatekey|basicauth|database-connection-string|filter-comments)$/;

const SHORTEST_TOKEN = 24;
/** A long word with a mark after its provider's prefix, or Databricks's, which has none. */
const CANDIDATE = /(?<![\w.-])(?=[\w.-]{24})[\w.-]{0,40}?(?:[_.-]|dapi)[\w.+/=-]{20,2000}/g;
/** No name has this many characters in a row without a syllable, and every token has. */
const UNPRONOUNCEABLE = /(?:(?![a-z]{3})[A-Za-z\d]){10}|[a-f\d]{32}/;
/** What is left of a colour code or an escaped line break, which the rules would take for the start of a word. */
const REMNANT = /^(?:\d{1,3}m|n(?![pt]))/;

let reported: Secret[] = [];

/** The rules are synchronous and the engine is not, so they get the little of its context that they use. */
const scanners = rules
  .filter(({ meta }) => !NOT_FOR_TOKENS.test(meta.id))
  .map((rule) => {
    const kind = `${rule.meta.id.replace('@secretlint/secretlint-rule-', '')}-token`;
    const context: SecretLintRuleContext = {
      sharedOptions: {},
      createTranslator: () => (id) => ({ message: '', messageId: String(id), data: undefined }),
      ignore() {},
      report: ({ range: [start, end] }) => void reported.push({ kind, start, end }),
    };
    return rule.create(context, {});
  });

function tokensIn(content: string): Secret[] {
  reported = [];
  for (const { file } of scanners) file?.({ content } as SecretLintSourceCode);
  return reported;
}

/** The rules see only words that could be tokens, so a log costs one pass and no rule meets a long input. */
export function byProviderRules(text: string): Secret[] {
  if (text.length < SHORTEST_TOKEN || !UNPRONOUNCEABLE.test(text)) return [];
  return matchesOf(CANDIDATE, text).flatMap(({ 0: word, index }) => {
    if (!UNPRONOUNCEABLE.test(word)) return [];
    const skipped = word.match(REMNANT)?.[0].length ?? 0;
    const offset = index + skipped;
    return tokensIn(word.slice(skipped)).map(({ kind, start, end }) => ({
      kind,
      start: offset + start,
      end: offset + end,
    }));
  });
}
