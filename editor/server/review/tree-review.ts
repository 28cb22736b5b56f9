import {
  checkFile,
  loadRulesFrom,
  NO_RULES,
  RULES_HOME,
  type Rules,
} from '../../../agents/analysis/review/index.ts';
import { messageOf } from '../../../schemas/errors.ts';
import type { Finding } from '../../../schemas/report.ts';
import type { Tree } from '../tree.ts';
import { addedLines } from './added-lines.ts';
import { Base, baseCommitIn } from './base.ts';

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
  #base: Promise<Base> | undefined;
  #settling: NodeJS.Timeout | undefined;

  /** `onChange` is called when the same text may have other findings than before. */
  constructor(
    private readonly tree: Tree,
    private readonly onChange: () => void,
  ) {
    tree.on('rules', () => this.forgetRules());
    tree.on('git', () => this.#forgetBase());
    tree.on('close', () => clearTimeout(this.#settling));
  }

  get rules(): Promise<Rules> {
    this.#rules ??= loadRulesFrom(this.tree.root).catch(unreadable);
    return this.#rules;
  }

  async findingsIn(path: string, text: string): Promise<Finding[]> {
    const { root, gitDir } = this.tree;
    if (gitDir) this.#base ??= baseCommitIn(root).then((commit) => new Base(root, commit));
    const [rules, before = {}] = await Promise.all([this.rules, this.#base?.then((base) => base.of(path))]);
    const added = before.text === undefined ? undefined : addedLines(before.text, text);
    // An unchanged file is in no change, so not even its name is judged.
    return before.isIgnored || added?.length === 0 ? [] : checkFile({ path, text, added }, rules).findings;
  }

  forgetRules(): void {
    this.#rules = undefined;
    this.#changed();
  }

  /** A push moves the base, and writes nothing that is watched. */
  async checkBase(): Promise<void> {
    const base = await this.#base;
    if (base && base.commit !== (await baseCommitIn(this.tree.root))) this.#forgetBase();
  }

  #forgetBase(): void {
    this.#base = undefined;
    this.#changed();
  }

  #changed(): void {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(this.onChange, SETTLING_MS);
  }
}
