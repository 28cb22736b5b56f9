/** Prometheus 3 allows any name for a label, and wants the unusual ones quoted. */
const labelName = (name: string): string => (/^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name));

export const labelList = (names: string[]): string => names.map(labelName).join(',');

export const matcher = (name: string, operator: '=' | '!=' | '=~' | '!~', value: string): string =>
  `${labelName(name)}${operator}${JSON.stringify(value)}`;

export const selector = (metric: string, matchers: string[]): string =>
  /^[a-z_:][\w:]*$/i.test(metric)
    ? `${metric}{${matchers}}`
    : `{${[matcher('__name__', '=', metric), ...matchers]}}`;

export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** The first that has a series with some labels gives it. */
export const either = (queries: string[]): string => queries.map((query) => `(${query})`).join(' or ');
