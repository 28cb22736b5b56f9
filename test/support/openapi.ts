import { Ajv } from 'ajv';
import { HttpClient } from '../../adapters/kit/http/client.ts';

/** Every list is asked for with each forge's names for its pages, and a forge passes over the ones that it lacks. */
const PAGING = ['page', 'per_page', 'limit'];

/** Notes each different request that this process makes to a service from now on. */
export function recordRequests(service: string) {
  const requests = new Map<string, any>();
  const { stream } = HttpClient.prototype;
  HttpClient.prototype.stream = function (this: any, request) {
    const { method = 'GET', path = '', query, json } = request;
    // As they go over the wire, without what is undefined.
    const sent = JSON.stringify({ method, path, query, json });
    if (this.options.service === service) requests.set(sent, JSON.parse(sent));
    return stream.call(this, request);
  };
  return () => [...requests.values()];
}

/** What in these requests an OpenAPI 2 or 3.0 description does not allow or does not know, and the operations that they used. */
export function checkAgainst(description: any, requests: any[]) {
  const ajv = new Ajv({ strict: false, validateFormats: false, logger: false });
  const resolved = (node: any): any =>
    node?.$ref
      ? resolved(
          node.$ref
            .split('/')
            .slice(1)
            .reduce((at, key) => at[key], description),
        )
      : node;
  /** Spelt out, and closed to fields that it does not name. */
  function closed(node: any): any {
    const { properties, items, nullable, required, ...rest } = resolved(node);
    const fields = properties && Object.entries(properties).map(([name, each]) => [name, closed(each)]);
    return {
      ...rest,
      ...(nullable && rest.type && { nullable }),
      ...(Array.isArray(required) && { required }),
      ...(items && { items: closed(items) }),
      ...(fields && { properties: Object.fromEntries(fields), additionalProperties: false }),
    };
  }
  const misfit = (schema: any, value: unknown) =>
    ajv.validate(closed(schema), value) ? [] : `${ajv.errorsText()} ${JSON.stringify(ajv.errors[0].params)}`;

  const fixedLength = (template: string) => template.replace(/\{.*?\}/g, '').length;
  const templates = Object.keys(description.paths)
    .sort((a, b) => fixedLength(b) - fixedLength(a))
    .map(
      (template) =>
        [template, new RegExp(`^${template.replaceAll('.', '\\.').replace(/\{.*?\}/g, '[^/]+')}$`)] as const,
    );

  const operations = new Set<string>();
  const problems = requests.flatMap(({ method, path, query = {}, json }) => {
    const verb = method.toLowerCase();
    const template = templates.find(
      ([each, shape]) => shape.test(path) && description.paths[each][verb],
    )?.[0];
    if (!template) return `${method} ${path}: no such operation`;
    operations.add(`${method} ${template}`);

    const { parameters = [], requestBody } = description.paths[template][verb];
    const declared = parameters.map(resolved);
    const inQuery = declared.filter((each) => each.in === 'query');
    const body =
      resolved(requestBody)?.content['application/json'] ?? declared.find((each) => each.in === 'body');
    return [
      ...inQuery
        .filter(({ name, required }) => required && !(name in query))
        .map(({ name }) => `${name} is missing`),
      ...Object.entries(query).flatMap(([name, value]) => {
        const parameter = inQuery.find((each) => each.name === name);
        if (parameter) return misfit(parameter.schema ?? parameter, value);
        return PAGING.includes(name) ? [] : `no parameter ${name}`;
      }),
      ...[json === undefined ? [] : body ? misfit(body.schema, json) : 'it takes no body'].flat(),
    ].map((problem) => `${method} ${template}: ${problem}`);
  });
  return { problems: [...new Set(problems)], operations: [...operations] };
}
