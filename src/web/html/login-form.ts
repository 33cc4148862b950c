import type { Fetch } from '../fetch.js';
import { absoluteUrl } from '../url/url.js';

/** A form as a browser would submit it. */
export interface FilledForm {
  readonly action: string;
  readonly values: URLSearchParams;
  /** The names of the fields that a person would fill in. */
  readonly visible: readonly string[];
}

const PASSWORD = 'input[type=password i]';

export const hasPasswordField = ({ $ }: Fetch): boolean => $(PASSWORD).length > 0;

/** A page's password form, with its hidden fields and these values; undefined if it has none. */
export function fillLoginForm(
  url: string,
  { $ }: Fetch,
  fields: Readonly<Record<string, string>>,
): FilledForm | undefined {
  const forms = $('form')
    .has(PASSWORD)
    .toArray()
    .map((element) => {
      const form = $(element);
      const id = form.attr('id');
      const controls = $('input, select, textarea, button').filter((_, control) => {
        const owner = $(control).attr('form');
        return owner === undefined ? $.contains(element, control) : owner === id;
      });
      const visible = controls
        .not('button, [type=hidden i], [type=submit i]')
        .toArray()
        .flatMap((control) => $(control).attr('name') ?? []);
      // A form to sign up or to change a password often stands beside it, with more to fill in.
      const fit = 2 * visible.filter((name) => name in fields).length - visible.length / 10;
      return { form, controls, visible, fit };
    });
  const [best] = forms.sort((a, b) => b.fit - a.fit);
  if (!best) return undefined;

  const { form, controls, visible } = best;
  const values = new URLSearchParams(
    controls.serializeArray().map(({ name, value }): [string, string] => [name, value]),
  );
  const button = controls.filter('button:not([type]), [type=submit i]').first();
  const pressed = button.attr('name');
  if (pressed) values.append(pressed, button.attr('value') ?? '');
  for (const [name, value] of Object.entries(fields)) values.set(name, value);

  const action = button.attr('formaction') || form.attr('action');
  const base = absoluteUrl($('base[href]').attr('href') ?? '', url);
  return { action: action ? absoluteUrl(action, base) : url, values, visible };
}
