import { type Models, saveSetup } from '../app/setup.ts';
import { CORE_ROLES } from '../editor/names.ts';
import type { Ask } from './forms.ts';

const UNCHANGED = 'unchanged';
const PLACES = ['this project', 'all my projects'];
const NOTHING = 'Nothing was changed.';

const oneOf = (title: string, values: string[]) => ({
  type: 'string' as const,
  title,
  enum: values,
  default: values[0],
});

async function askModels(ask: Ask): Promise<Models> {
  const models = [UNCHANGED, 'opus', 'sonnet', 'haiku', 'fable'];
  const properties = Object.fromEntries(CORE_ROLES.map((role) => [role, oneOf(role, models)]));
  const form = await ask({ message: "Choose each role's model.", requestedSchema: { type: 'object', properties } });
  return Object.fromEntries(Object.entries(form ?? {}).filter(([, model]) => model !== UNCHANGED)) as Models;
}

/** `kairos setup`, asked in a form, so that the model chooses nothing. */
export async function setupByForm(ask: Ask): Promise<string> {
  const form = await ask({
    message: "Which models? default: each role's own. economy: cheaper ones, except for security. custom: you choose.",
    requestedSchema: {
      type: 'object',
      properties: { strategy: oneOf('Strategy', ['default', 'economy', 'custom']), place: oneOf('For', PLACES) },
      required: ['strategy'],
    },
  });
  if (!form) return NOTHING;
  const strategy = String(form.strategy);
  const models = strategy === 'custom' ? await askModels(ask) : undefined;
  return (await saveSetup({ strategy, models, user: form.place === PLACES[1] })).text ?? NOTHING;
}
