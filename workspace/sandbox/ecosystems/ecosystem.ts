import type { TestName } from '../../../schemas/tools/changes.ts';

/** Where a test command may leave reports of any format. */
export const REPORTS = '/tmp/reports';
/** The way out of an install, on the sandbox's own loopback. */
export const PROXY_PORT = 3128;

export interface Runner {
  /** For `sh -c`. Its arguments are those of `select`. */
  test: string;
  /** Arguments that keep a run to these tests. It may run some more. */
  select(tests: TestName[]): string[];
}

/** How one kind of project installs its dependencies and runs its tests. */
export interface Ecosystem {
  /** Also its key in `sandbox.registries`. */
  name: 'npm' | 'maven' | 'pip' | 'go';
  /** A folder with one of these files is such a project. */
  markers: string[];
  /** The files, anywhere in the repository, that decide what is installed. */
  dependencyFiles: RegExp;
  /** For `sh -e`. What it puts into $HOME or `node_modules` is kept. */
  install: string;
  /** Points the client at the registry, for the install. */
  online(registry: string): Record<string, string>;
  /** For commands that run on what was installed. */
  offline?: Record<string, string>;
  /** `read` gives a file of the project's folder. */
  runner(read: (name: string) => Promise<string>): Runner | Promise<Runner>;
}

export const distinct = (texts: string[]): string[] => [...new Set(texts)];

/** A regular expression that takes each text literally. */
export const anyOf = (texts: string[]): string =>
  distinct(texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))).join('|');
