import { z } from 'zod';

export type Schema = z.core.JSONSchema.JSONSchema;

export const schemaOf = (schema: z.ZodType, io: 'input' | 'output' = 'input'): Schema =>
  z.toJSONSchema(schema, { io, unrepresentable: 'any' });
