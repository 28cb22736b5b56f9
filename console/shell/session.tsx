import { useEffect, useState } from 'react';
import { Navigate, useLocation } from 'react-router';
import type { Viewpoint } from '../../schemas/api/console.ts';
import { NO_LOGIN, PAGES } from '../../schemas/api/pages.ts';
import { destination } from './destination.ts';

/** What the login page is told by a page that needs a login. */
export interface TurnedAway {
  from: string;
  reason: string | undefined;
}

export function ToLogin({ error, wasIn }: { error: Error; wasIn: boolean }) {
  const { pathname, search } = useLocation();
  const ifNoLogin = wasIn ? 'you were logged out' : undefined;
  const state: TurnedAway = {
    // `//host` would lead elsewhere.
    from: pathname.replace(/^\/+/, '/') + search,
    reason: error.message === NO_LOGIN ? ifNoLogin : error.message,
  };
  return <Navigate to={PAGES.login} state={state} replace />;
}

/** Tabs share one login. When it becomes someone else's, loading the page anew drops all that the former was shown. */
export function FollowLogin({ me: { name, role, projects } }: { me: Viewpoint }) {
  const who = JSON.stringify([name, role, projects]);
  const [first] = useState(who);
  useEffect(() => (who === first ? destination.forget() : location.reload()), [who, first]);
  return null;
}
