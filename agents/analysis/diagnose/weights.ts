/** Written by scripts/evaluate/incident-fit.ts. */
export const WEIGHTS = {
  anyShift: 0.98,
  inner: 1.54,
  cpuAndMemory: 1.15,
  outer: 0.96,
  innerAndOuter: 1.18,
  growth: 1.01,
  waits: -1.24,
  followsAlert: 2.4,
  excused: -3.26,
  callersSuffer: 1.82,
  slowLink: 3.05,
  starved: 2.03,
  apart: -1.53,
  alerting: -0.43,
};
