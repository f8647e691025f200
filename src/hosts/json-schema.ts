import * as z from 'zod';

/** The JSON schema for a model. It is sent with every request, so defaults and meaningless bounds are left out. */
export function leanSchema(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _, ...lean } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override({ jsonSchema }) {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      delete jsonSchema.default;
    },
  });
  return lean;
}
