import {
  isRulesPath,
  loadRulesFrom,
  NO_RULES,
  RULES_HOME,
  type Rules,
} from '../../../agents/analysis/review/index.ts';
import { messageOf } from '../../../schemas/errors.ts';
import type { Finding } from '../../../schemas/report.ts';
import type { Tree } from '../tree.ts';
import { Base, baseCommitIn } from './base.ts';
import { findingsOf, idleRulesIn } from './findings.ts';

/** One checkout or save writes several files. */
const SETTLING_MS = 50;

const unreadable = (error: unknown): Rules => ({
  ...NO_RULES,
  problems: [
    {
      severity: 'info',
      rule: 'broken-rule',
      file: RULES_HOME,
      message: `No rules were read: ${messageOf(error)}`,
    },
  ],
});

/** A tree's rules and base, each read again when it is next needed after a change. */
export class TreeReview {
  #rules: Promise<Rules> | undefined;
  #problems: Promise<Finding[]> | undefined;
  #base: Promise<Base> | undefined;
  #settling: NodeJS.Timeout | undefined;

  /** `onChange` is called when the same text may have other findings than before. */
  constructor(
    private readonly tree: Tree,
    private readonly onChange: () => void,
  ) {
    tree.on('rules', () => this.#forgetRules());
    tree.on('git', () => this.#forgetBase());
    tree.on('close', () => clearTimeout(this.#settling));
  }

  get rules(): Promise<Rules> {
    this.#rules ??= loadRulesFrom(this.tree.root).catch(unreadable);
    return this.#rules;
  }

  /** Each is on the file that holds the rules. */
  get problems(): Promise<Finding[]> {
    const { root, gitDir } = this.tree;
    this.#problems ??= this.rules.then(async (rules) => [
      ...rules.problems,
      ...(gitDir ? await idleRulesIn(root, rules) : []),
    ]);
    return this.#problems;
  }

  async findingsIn(path: string, text: string): Promise<Finding[]> {
    const { root, gitDir } = this.tree;
    if (gitDir) this.#base ??= baseCommitIn(root).then((commit) => new Base(root, commit));
    const [rules, before = {}] = await Promise.all([this.rules, this.#base?.then((base) => base.of(path))]);
    return before.isIgnored ? [] : findingsOf(path, text, before.text, rules);
  }

  #forgetRules(): void {
    this.#rules = undefined;
    this.#changed();
  }

  /** Looks for what no watcher sees: a push that moved the base, or the first file that an idle rule matches. */
  async saved(path: string): Promise<void> {
    // Some file systems tell a watcher nothing.
    if (isRulesPath(path)) return this.#forgetRules();
    const [base, problems, { team }] = await Promise.all([this.#base, this.problems, this.rules]);
    const wasIdle = ({ definedIn }: { definedIn: string }) => problems.some(({ file }) => file === definedIn);
    if (team.some((rule) => wasIdle(rule) && rule.appliesTo(path))) this.#changed();
    if (base && base.commit !== (await baseCommitIn(this.tree.root))) this.#forgetBase();
  }

  #forgetBase(): void {
    this.#base = undefined;
    this.#changed();
  }

  #changed(): void {
    this.#problems = undefined;
    clearTimeout(this.#settling);
    this.#settling = setTimeout(this.onChange, SETTLING_MS);
  }
}
