import type { BuildRef } from '../../schemas/events.ts';
import { tailOf } from '../kit/reports/log.ts';
import type { JenkinsApi } from './api.ts';

export const readLog = async (api: JenkinsApi, build: BuildRef, signal: AbortSignal, encoding?: string) =>
  tailOf(await api.consoleText(build, signal), encoding);
