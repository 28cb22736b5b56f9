import { z } from 'zod';
import { HttpUrl, Secret } from './values.ts';

const OtlpSettings = z.strictObject({
  url: HttpUrl.describe('An OTLP/HTTP collector, such as http://localhost:4318'),
  headers: z.record(z.string(), Secret).default({}).describe('Sent to the collector'),
  serviceName: z.string().min(1).default('signalbox').describe('Of the spans'),
});
export type OtlpSettings = z.infer<typeof OtlpSettings>;

export const TelemetrySettings = z.strictObject({
  otlp: OtlpSettings.optional(),
});
