import { useMutation } from '@tanstack/react-query';
import { useEffect } from 'react';
import { useLocation, useSearchParams } from 'react-router';
import type { LoginFailure, LoginMethods } from '../../schemas/api/access.ts';
import { useApi, useLiveMe } from '../api/queries.ts';
import { post } from '../api/request.ts';
import { Failure } from '../parts/states.tsx';
import { Brand } from '../shell/brand.tsx';
import { destination } from '../shell/destination.ts';
import type { TurnedAway } from '../shell/session.tsx';

const FAILURES = new Map<string | null, Error>(
  Object.entries({
    no_role: new Error('None of your groups has a role in Signalbox. Ask whoever runs it.'),
    provider: new Error("The single sign-on failed. Try again; the hub's log has the cause."),
  } satisfies Record<LoginFailure, Error>),
);

export function Login() {
  const { hash, state } = useLocation();
  const { from, reason }: Partial<TurnedAway> = state ?? {};
  const next = from ?? destination.get();
  const failure = FAILURES.get(useSearchParams()[0].get('failed'));
  const methods = useApi<LoginMethods>('/auth/methods', {}, { everyMs: false });
  const { mutate, error, isPending } = useMutation({
    mutationFn: (login: { token: unknown } | { code: string }) => post('/auth/login', login),
    // Loading the page anew drops what an earlier login was shown.
    onSuccess: () => location.replace(next),
  });
  const hasLoggedInElsewhere = useLiveMe().isSuccess;

  useEffect(() => {
    if (from && hasLoggedInElsewhere) location.replace(from);
    else if (from) destination.keep(from);
  }, [from, hasLoggedInElsewhere]);

  useEffect(() => {
    if (hash) mutate({ code: hash.slice(1) });
  }, [hash, mutate]);

  return (
    <main className="login">
      <title>Log in · Signalbox</title>
      <Brand />
      <form className="card" action={(form) => mutate({ token: form.get('token') })}>
        <h1>Log in</h1>
        <Failure
          error={error ?? failure ?? (reason ? new Error(`${reason}. Log in again.`) : methods.error)}
        />
        {methods.data?.oidc && (
          <a className="button primary" href={`/auth/oidc?${new URLSearchParams({ next })}`}>
            Continue with single sign-on
          </a>
        )}
        <label>
          Token
          <input name="token" type="password" placeholder="sbx_…" autoComplete="current-password" required />
        </label>
        <button type="submit" className={methods.data?.oidc ? '' : 'primary'} disabled={isPending}>
          Log in
        </button>
      </form>
      <p className="muted">
        No token? On the hub's machine, <code>signalbox login</code> prints a link.
      </p>
    </main>
  );
}
