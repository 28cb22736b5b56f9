/** What a model's name says of the requests that it takes. A gateway may put its maker before the name. */

/** 506 for `gpt-5.6-terra`, and 0 for a model of another family. */
function gptVersion(model: string): number {
  // Azure writes GPT-3.5 as `gpt-35`.
  const [, major = 0, minor = 0] = /(?:^|[/.])gpt-(?!35)(\d+)(?:\.(\d+))?/i.exec(model) ?? [];
  return Number(major) * 100 + Number(minor);
}

export const refusesMaxTokens = (model: string): boolean => gptVersion(model) >= 500;

/** On chat completions. The Responses API has no such limit. */
export const cannotThinkWithTools = (model: string): boolean =>
  gptVersion(model) >= 506 && !model.includes('-chat');

/** Some of these, such as `gpt-6-astra`, cannot stop thinking, and so take tools only by the Responses API. */
export const mayNeedResponses = (model: string): boolean => gptVersion(model) >= 600;

/** Its thoughts count against the limit on output. */
export const thinksByDefault = (model: string): boolean =>
  gptVersion(model) >= 500 ||
  /(?:^|[/.])(?:o\d|claude-[a-z]+-(?:[5-9]|\d\d)\b|gemini-(?:2\.5|[3-9]|\d\d))/i.test(model);
