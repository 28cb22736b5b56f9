import { hash } from 'node:crypto';
import type { References } from '../../../schemas/events.ts';
import type { TestCase } from '../../../schemas/test-report.ts';
import type { Keyring } from '../keys/keyring.ts';
import { ID_DIGITS } from './entries.ts';
import { essenceOf } from './signature.ts';

export type TestName = Pick<TestCase, 'class_name' | 'name'>;

/** What stands for a project's names and messages in the index. No two projects share a hash. */
export class Hashes {
  readonly #testKey: string;

  constructor(
    private readonly keyring: Pick<Keyring, 'hash'>,
    private readonly scope: string,
  ) {
    this.#testKey = keyring.hash('tests', scope);
  }

  /** A third of an HMAC's time, which counts at 50,000 tests. Cut so short, it cannot be extended either. */
  test = ({ class_name, name }: TestName): string =>
    hash('sha256', `${this.#testKey}${class_name}\n${name}`).slice(0, ID_DIGITS);

  job = (job: string): string => this.#of('job', job);

  /** A pull request, a branch, or all builds that name neither. */
  line = ({ pull_request, branch = '' }: References): string =>
    pull_request ? this.#of('pull request', String(pull_request.number)) : this.#of('branch', branch);

  /** Commit ids may be shortened, so this only finds candidates. */
  revision = (commit: string): string => this.#of('commit', commit.slice(0, 7).toLowerCase());

  list = (entries: string): string => this.#of('list', entries);

  failure(test: TestCase): { signature: string; numbers: string } {
    const { shape, numbers } = essenceOf(test);
    return { signature: this.#of('signature', shape), numbers: this.#of('numbers', numbers) };
  }

  #of(kind: string, text: string): string {
    return this.keyring.hash('test history', this.scope, kind, text).slice(0, 16);
  }
}
