/** A made-up repository: its tests, what makes them fail, and its commits. It knows nothing of how triage judges. */

import { hash } from 'node:crypto';
import { seeded } from '../../test/support/chaos/random.ts';

const PACKAGES = 12;
const MODULES_IN_PACKAGE = 10;
const TESTS_IN_MODULE = 3;

export interface Module {
  name: string;
  package: number;
}
export interface Test {
  module: Module;
  name: string;
}
type Symptom = () => { message: string; details: string };

export interface Break {
  test: Test;
  symptom: Symptom;
}

export interface Commit {
  id: string;
  parent?: Commit;
  /** None for a change to the documentation. */
  modules: Module[];
  /** All that are in this code, its own and those that it inherits. */
  breaks: Break[];
}

export class World {
  readonly random: () => number;
  readonly modules: Module[];
  readonly tests: Test[];
  readonly flakes = new Map<Test, { rate: number; symptoms: Symptom[] }>();
  readonly commits = new Map<string, Commit>();
  /** For each package, the packages that it uses, itself included. */
  readonly #uses: Set<number>[] = [];

  constructor(seed: number) {
    this.random = seeded(Number.parseInt(hash('sha1', String(seed)).slice(0, 8), 16)).share;
    for (let index = 0; index < PACKAGES; index++) {
      const used = index > 0 && this.chance(0.7) ? this.pick(this.#uses) : [];
      this.#uses.push(new Set([index, ...used]));
    }
    this.modules = Array.from({ length: PACKAGES * MODULES_IN_PACKAGE }, (_, index) => ({
      name: `Unit${index}`,
      package: index % PACKAGES,
    }));
    this.tests = this.modules.flatMap((module) =>
      Array.from({ length: TESTS_IN_MODULE }, (_, index) => ({ module, name: `case${index}` })),
    );
    while (this.flakes.size < this.tests.length * 0.04) this.addFlake();
  }

  chance = (probability: number) => this.random() < probability;
  between = (low: number, high: number) => low + Math.floor(this.random() * (high - low + 1));
  pick = <Item>(items: Item[]) => items[this.between(0, items.length - 1)] as Item;

  /** It fails 0.5% to 15% of its runs, in one way or two. */
  addFlake(): void {
    const test = this.pick(this.tests);
    const symptom = () =>
      this.pick([this.#timeout, this.#timeout, this.#race, this.#wrongValue, this.#exception])(test);
    const symptoms = this.chance(0.25) ? [symptom(), symptom()] : [symptom()];
    this.flakes.set(test, { rate: 0.005 * 30 ** this.random(), symptoms });
  }

  affects = (modules: Module[], test: Test): boolean =>
    modules.some((module) => this.#uses[test.module.package]?.has(module.package));

  /** Most breaks are in a changed module's own tests. One in four goes for a flaky test, if it can reach one. */
  breakBy(modules: Module[]): Break {
    const isDirect = this.chance(0.7);
    const reached = this.tests.filter((test) =>
      isDirect ? modules.includes(test.module) : this.affects(modules, test),
    );
    const flaky = reached.filter((test) => this.flakes.has(test));
    const test = this.pick(flaky.length > 0 && this.chance(0.25) ? flaky : reached);
    const kind = this.random();
    return {
      test,
      symptom: (kind < 0.6 ? this.#wrongValue : kind < 0.9 ? this.#exception : this.#timeout)(test),
    };
  }

  commit(parent: Commit | undefined, modules: Module[], breaks: Break[]): Commit {
    const commit = { id: hash('sha1', String(this.commits.size)), parent, modules, breaks };
    this.commits.set(commit.id, commit);
    return commit;
  }

  // Real breaks and flakes draw on the same symptoms, so that a message alone never tells them apart.

  #trace = ({ module, name }: Test, message: string, frame = '') => ({
    message,
    details: `${message}\n${frame}\tat shop.${module.name}Test.${name}(${module.name}Test.java:20)`,
  });

  #timeout =
    (test: Test): Symptom =>
    () =>
      this.#trace(test, `no answer within ${this.between(5000, 5040)} ms`);

  #race =
    (test: Test): Symptom =>
    () =>
      this.#trace(test, `expected:<100> but was:<${this.between(90, 99)}>`);

  #wrongValue = (test: Test): Symptom => {
    const value = this.between(0, 20);
    return () => this.#trace(test, `expected:<100> but was:<${value}>`);
  };

  #exception = (test: Test): Symptom => {
    const error = this.pick(['NullPointerException', 'IllegalStateException', 'IndexOutOfBoundsException']);
    const { name } = test.module;
    const frame = `\tat shop.${name}.${this.pick(['load', 'save', 'merge'])}(${name}.java:7)\n`;
    return () => this.#trace(test, `java.lang.${error}`, frame);
  };
}
