export type Query = Record<string, string | number | undefined>;

export class HubError extends Error {
  constructor(
    message: string,
    /** 0 when nothing answered. */
    readonly status: number,
  ) {
    super(message);
  }
}

async function request(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new HubError('The hub does not answer.', 0);
  });
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const { error = `the hub answered ${response.status}` } = await response.json().catch(() => ({}));
  throw new HubError(error, response.status);
}

export async function get<Result>(path: string, query: Query = {}, signal?: AbortSignal): Promise<Result> {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return (await request(`${path}?${new URLSearchParams(given)}`, { signal })).json();
}

export const send = (path: string, body: object = {}): Promise<Response> =>
  request(path, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });

export const post = async <Result>(path: string, body?: object): Promise<Result> =>
  (await send(path, body)).json();
