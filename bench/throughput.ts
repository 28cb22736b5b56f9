/**
 * What a hub carries on default settings. Name `builds`, `alerts` or `hubs` to run only those. It needs Linux.
 *
 *   EVENTS    alerts in a round; a round of builds has one for every 25
 *   COMPARE   another checkout of Signalbox, built, to take turns with this one
 *   RESTATE   a folder in which @restatedev/restate-server and @restatedev/restate-sdk are installed
 */
import { resolve } from 'node:path';
import { MAIN } from './programs.ts';
import { measureAlerts } from './throughput/alerts.ts';
import { measureBuilds } from './throughput/builds.ts';
import { measureHubs } from './throughput/hubs.ts';

const { EVENTS = 4000, COMPARE, RESTATE } = process.env;
const events = Number(EVENTS);
const versions = { signalbox: MAIN, ...(COMPARE && { compared: resolve(COMPARE, 'dist/cli/main.js') }) };

const parts = {
  builds: () => measureBuilds(versions, Math.ceil(events / 25)),
  alerts: () => measureAlerts(versions, events, RESTATE && resolve(RESTATE)),
  hubs: () => measureHubs(events),
};
const wanted = process.argv.slice(2);
for (const [name, measure] of Object.entries(parts)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  console.log(name);
  console.table(await measure());
}
