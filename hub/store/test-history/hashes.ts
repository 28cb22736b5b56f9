import { hash } from 'node:crypto';
import type { References } from '../../../schemas/events.ts';
import type { TestCase, TestName } from '../../../schemas/test-report.ts';
import type { Keyring } from '../keys/keyring.ts';
import { ID_DIGITS, SUITE_DIGITS } from './entries.ts';
import { essenceOf } from './signature.ts';

/** A project keeps its id, and so its history, when it is renamed. */
export interface ProjectNames {
  idOf(kind: 'projects', name?: string): string;
  allOf(kind: 'projects', name: string): string[];
}

/** What stands for a project's names and messages in the index. No two projects share a hash. */
export class Hashes {
  readonly #testKey: string;
  readonly #suites = new Map<string, string>();

  constructor(
    private readonly keyring: Pick<Keyring, 'hash'>,
    readonly scope: string,
  ) {
    this.#testKey = keyring.hash('tests', scope);
  }

  test = ({ class_name, name }: TestName): string =>
    this.suite(class_name) + this.#quickly(`${class_name}\n${name}`, ID_DIGITS - SUITE_DIGITS);

  suite(class_name: string): string {
    const suite = this.#suites.get(class_name) ?? this.#quickly(class_name, SUITE_DIGITS);
    this.#suites.set(class_name, suite);
    return suite;
  }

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

  /** A third of an HMAC's time, which counts at 50,000 tests. Cut so short, it cannot be extended either. */
  #quickly(text: string, digits: number): string {
    return hash('sha256', this.#testKey + text, 'base64url').slice(0, digits);
  }

  #of(kind: string, text: string): string {
    return this.keyring.hash('test history', this.scope, kind, text).slice(0, 16);
  }
}
