import { isTestPath } from '../stack-trace-paths.ts';

/** `com/example/demo` is what Spring's own generator calls a new service's package. */
const withoutPackage = (path: string): string =>
  path.replace(/(?<=(^|\/)src\/main\/(java|kotlin)\/).*\//, '');

/** Where made-up credentials and bad practice are at home. */
export const isIllustration = (path: string): boolean =>
  isTestPath(path) ||
  /\.(mdx?|rst|adoc)$|(^|\/)docs?\//i.test(path) ||
  /(^|[/._-])(examples?|samples?|fixtures?|mocks?|testdata|demos?|e2e)([/._-]|$)|\.(template|dist|snap)$/i.test(
    withoutPackage(path),
  );

/** Nobody will fix a line of these. */
export const isForeign = (path: string): boolean =>
  /(^|\/)(vendor|node_modules|third_party|dist|\.yarn)\/|\.(min\.\w+|map|lock|patch|diff|snap)$/.test(path);

const LANGUAGES = Object.entries({
  Go: /\.go$/,
  Java: /\.java$/,
  JavaScript: /\.([cm]?js|jsx)$/,
  Python: /\.py$/,
  TypeScript: /\.([cm]?ts|tsx)$/,
  Vue: /\.vue$/,
});

/** The language whose built-in rules are meant for the file, if there is one. */
export const languageOf = (path: string): string | undefined =>
  isForeign(path) ? undefined : LANGUAGES.find(([, files]) => files.test(path))?.[0];
