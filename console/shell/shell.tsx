import { useMutation } from '@tanstack/react-query';
import {
  Bot,
  Dices,
  Gauge,
  GitMerge,
  Hand,
  LogOut,
  type LucideIcon,
  MailWarning,
  Route,
  Server,
  Target,
} from 'lucide-react';
import { Link, NavLink, Outlet, ScrollRestoration } from 'react-router';
import type { OpenWork, Viewpoint } from '../../schemas/api/console.ts';
import { PAGES } from '../../schemas/api/pages.ts';
import { may, seesEverything } from '../../schemas/api/roles.ts';
import { isLoggedOut, useApi, useLiveMe } from '../api/queries.ts';
import { post } from '../api/request.ts';
import { Empty, Failure } from '../parts/states.tsx';
import { Brand } from './brand.tsx';
import { Search } from './search.tsx';
import { FollowLogin, ToLogin } from './session.tsx';
import { ThemeSwitch } from './theme.tsx';

function Item({ to, Icon, label, count }: { to: string; Icon: LucideIcon; label: string; count?: number }) {
  return (
    <NavLink to={to} end={to === PAGES.overview}>
      <Icon />
      {label}
      {!!count && <span className="count">{count}</span>}
    </NavLink>
  );
}

function Navigation({ me }: { me: Viewpoint }) {
  const { data } = useApi<OpenWork>('/api/open-work');
  return (
    <nav aria-label="Main">
      <Item to={PAGES.overview} Icon={Gauge} label="Overview" />
      <Item to={PAGES.traces} Icon={Route} label="Traces" />
      {may(me, 'develop') && (
        <Item to={PAGES.approvals} Icon={Hand} label="Approvals" count={data?.approvals} />
      )}
      <Item to={PAGES.deadLetters} Icon={MailWarning} label="Dead letters" count={data?.dead_letters} />
      <Item to={PAGES.agents} Icon={Bot} label="Agents" />
      <Item to={PAGES.accuracy} Icon={Target} label="Accuracy" />
      <Item to={PAGES.flakyTests} Icon={Dices} label="Flaky tests" />
      <Item to={PAGES.gate} Icon={GitMerge} label="Merge gate" />
      {may(me, 'administer') && seesEverything(me) && (
        <Item to={PAGES.machines} Icon={Server} label="Hubs and workers" />
      )}
    </nav>
  );
}

function Account({ me }: { me: Viewpoint }) {
  // Loading the page anew drops all that it had been shown.
  const logOut = useMutation({
    mutationFn: () => post('/auth/logout'),
    onSuccess: () => location.assign(PAGES.login),
  });
  return (
    <div className="account">
      <div title={`Projects: ${me.projects.join(', ')} · Signalbox ${me.version}`}>
        <strong>{me.name}</strong>
        <span className="muted">{me.role}</span>
      </div>
      <ThemeSwitch />
      <button
        type="button"
        className="icon"
        onClick={() => logOut.mutate()}
        aria-label="Log out"
        title="Log out"
      >
        <LogOut />
      </button>
      <Failure error={logOut.error} />
    </div>
  );
}

export function Shell() {
  const { data: me, error } = useLiveMe();
  if (isLoggedOut(error)) return <ToLogin error={error} wasIn={!!me} />;
  if (!me && error) return <Failure error={error} />;

  return (
    // It is there before `me` is known, so that the page asks for its data at the same time.
    <div className="shell" hidden={!me}>
      <a className="skip" href="#main">
        Skip to the content
      </a>
      <aside>
        <Link to={PAGES.overview}>
          <Brand />
        </Link>
        {me && <Navigation me={me} />}
        {me && <Account me={me} />}
      </aside>
      <div className="content">
        <Search />
        <main id="main" tabIndex={-1}>
          <Outlet />
        </main>
      </div>
      {me && <FollowLogin me={me} />}
      <ScrollRestoration />
    </div>
  );
}

export const Crash = () => (
  <Empty title="This page could not be shown">The hub may be newer than the page. Reload it.</Empty>
);
