/** Basic when there is a user, or else Bearer. */
export function authorizationOf({ user, token }: { user?: string; token?: string }): Record<string, string> {
  if (token === undefined) return {};
  const basic = Buffer.from(`${user}:${token}`).toString('base64');
  return { authorization: user === undefined ? `Bearer ${token}` : `Basic ${basic}` };
}
