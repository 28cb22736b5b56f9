import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { createBrowserRouter, RouterProvider } from 'react-router';
import { PAGES } from '../schemas/api/pages.ts';
import { queries } from './api/queries.ts';
import { Accuracy } from './pages/accuracy/accuracy.tsx';
import { Cases } from './pages/accuracy/cases.tsx';
import { Agents } from './pages/agents.tsx';
import { Approvals } from './pages/approvals.tsx';
import { DeadLetters } from './pages/dead-letters.tsx';
import { FlakyTests } from './pages/flaky-tests.tsx';
import { GateDecisions } from './pages/gate/decisions.tsx';
import { Gate } from './pages/gate/gate.tsx';
import { Quarantine } from './pages/gate/quarantine.tsx';
import { Login } from './pages/login.tsx';
import { Machines } from './pages/machines.tsx';
import { NotFound } from './pages/not-found.tsx';
import { Overview } from './pages/overview/overview.tsx';
import { TestHistory } from './pages/test/history.tsx';
import { TraceChain } from './pages/trace/chain.tsx';
import { TraceDetails } from './pages/trace/details.tsx';
import { TraceIncident } from './pages/trace/incident.tsx';
import { TraceProof } from './pages/trace/proof.tsx';
import { Trace } from './pages/trace/trace.tsx';
import { Traces } from './pages/traces.tsx';
import { ignoreRepeatedPresses } from './shell/one-press.ts';
import { Crash, Shell } from './shell/shell.tsx';
import { applyStoredTheme } from './shell/theme.tsx';
import './styles/index.css';

const pages = [
  { path: PAGES.overview, Component: Overview },
  { path: PAGES.traces, Component: Traces },
  {
    path: PAGES.trace,
    Component: Trace,
    children: [
      { index: true, Component: TraceDetails },
      { path: PAGES.proof, Component: TraceProof },
      { path: PAGES.causes, Component: TraceIncident },
      { path: PAGES.chain, Component: TraceChain },
    ],
  },
  { path: PAGES.approvals, Component: Approvals },
  { path: PAGES.deadLetters, Component: DeadLetters },
  { path: PAGES.agents, Component: Agents },
  { path: PAGES.accuracy, Component: Accuracy },
  { path: PAGES.cases, Component: Cases },
  { path: PAGES.flakyTests, Component: FlakyTests },
  { path: PAGES.testHistory, Component: TestHistory },
  {
    path: PAGES.gate,
    Component: Gate,
    children: [
      { index: true, Component: GateDecisions },
      { path: PAGES.quarantine, Component: Quarantine },
    ],
  },
  { path: PAGES.machines, Component: Machines },
  { path: '*', Component: NotFound },
];

const router = createBrowserRouter([
  { path: PAGES.login, Component: Login },
  { Component: Shell, children: [{ ErrorBoundary: Crash, children: pages }] },
]);

applyStoredTheme();
ignoreRepeatedPresses();
createRoot(document.getElementById('root') ?? document.body).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <RouterProvider router={router} />
    </QueryClientProvider>
  </StrictMode>,
);
