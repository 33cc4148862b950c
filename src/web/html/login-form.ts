import type { CheerioAPI } from 'cheerio';
import type { Fetch } from '../fetch.js';
import { absoluteUrl } from '../url/url.js';

type Fields = Readonly<Record<string, string>>;
type Nodes = ReturnType<ReturnType<CheerioAPI['root']>['find']>;

/** A form as a browser would submit it. */
export interface FilledForm {
  readonly action: string;
  readonly method: 'GET' | 'POST';
  readonly isMultipart: boolean;
  readonly values: URLSearchParams;
  /** The names of the fields that a person would fill in. */
  readonly visible: readonly string[];
}

interface Form {
  readonly form: Nodes;
  /** The inputs that a person would fill in. */
  readonly inputs: Nodes;
  readonly controls: Nodes;
  /** The button that Enter presses. */
  readonly button: Nodes;
}

const PASSWORD = 'input[type=password i]';
const SUBMIT = 'button:not([type=button i], [type=reset i]), [type=submit i], [type=image i]';
const NOT_FILLED_IN = `button, [type=hidden i], [type=button i], [type=reset i], ${SUBMIT}`;

/** Other forms that ask for a name or an address, and must not be sent. */
const OTHER_PURPOSE = /subscri|newsletter|search|reset|forgot|lost|recover|regist|sign.?up/i;

const CODE_FIELD =
  /(^|[^a-z])([th]?otp|[2mt]fa)|one.?time|(two|second).?factor|(verif|auth|security|sms)\w*.?(code|token)/i;
/** A field of such a name may as well take a voucher, so the page must say what it is for. */
const VAGUE_CODE_FIELD = /code|token|pin/i;
const ASKS_FOR_CODE =
  /one.time|two.(factor|step)|authenticator|\d.digit|(verification|authentication|security) code|code (that )?we('ve)? (have )?sent/i;

export const hasPasswordField = ({ $ }: Fetch): boolean => $(PASSWORD).length > 0;

/** A page's password form, with its hidden fields and these values; undefined if it has none. */
export function fillLoginForm(url: string, { $ }: Fetch, fields: Fields): FilledForm | undefined {
  const forms = formsOf($).filter(({ controls }) => controls.is(PASSWORD));
  const best = bestFor(forms, fields);
  // A form with no method is sent by a script, and a password is never put in a URL.
  return best && { ...filled(url, $, best, fields), method: 'POST' };
}

/** The form that asks for the name before the password, with those of the values that it has a field for. */
export function fillNameForm(url: string, { $ }: Fetch, fields: Fields): FilledForm | undefined {
  const forms = formsOf($).filter(({ form, inputs, button }) => {
    const labels = [form.attr('action'), form.attr('id'), form.attr('class'), button.text()];
    const asksForName = namesOf(inputs).some((name) => name in fields);
    return asksForName && !OTHER_PURPOSE.test([...labels, button.attr('value')].join(' '));
  });
  const best = bestFor(forms, fields);
  const own = Object.entries(fields).filter(
    ([name]) => best && namesOf(best.inputs).includes(name),
  );
  return best && filled(url, $, best, Object.fromEntries(own));
}

/** Whether a page asks for a second factor, such as a code from an app or a text message. */
export function asksForCode({ $ }: Fetch): boolean {
  return formsOf($).some(({ inputs }) => {
    const typed = inputs.filter('input:not([type=checkbox i], [type=radio i])');
    const isCode = (_: number, input: Nodes[number]): boolean => {
      const { name = '', id = '', autocomplete = '' } = input.attribs;
      const label = `${name} ${id} ${autocomplete}`;
      return (
        CODE_FIELD.test(label) ||
        (VAGUE_CODE_FIELD.test(label) && ASKS_FOR_CODE.test($('body').text()))
      );
    };
    // A form of account settings may have such a field among others.
    return typed.length > 0 && typed.filter(isCode).length >= typed.length / 2;
  });
}

const namesOf = (inputs: Nodes): string[] =>
  inputs.toArray().flatMap(({ attribs }) => attribs.name ?? []);

function formsOf($: CheerioAPI): Form[] {
  const all = $.root().find('input, select, textarea, button');
  return $('form')
    .toArray()
    .map((element) => {
      const controls = all.filter((_, control) => {
        const owner = control.attribs.form;
        return owner === undefined ? $.contains(element, control) : owner === element.attribs.id;
      });
      const [inputs, button] = [controls.not(NOT_FILLED_IN), controls.filter(SUBMIT).first()];
      return { form: $(element), controls, inputs, button };
    });
}

/** A form to sign up or to change a password often stands beside it, with more to fill in. */
function bestFor(forms: Form[], fields: Fields): Form | undefined {
  const fit = ({ inputs }: Form): number => {
    const names = namesOf(inputs);
    return 2 * names.filter((name) => name in fields).length - names.length / 10;
  };
  return forms.sort((a, b) => fit(b) - fit(a))[0];
}

function filled(url: string, $: CheerioAPI, chosen: Form, fields: Fields): FilledForm {
  const { form, controls, inputs, button } = chosen;
  const values = new URLSearchParams(
    controls.serializeArray().map(({ name, value }): [string, string] => [name, value]),
  );
  const pressed = button.attr('name');
  if (button.is('[type=image i]')) {
    // An image button sends where it was clicked.
    for (const axis of ['x', 'y']) values.append(pressed ? `${pressed}.${axis}` : axis, '0');
  } else if (pressed) values.append(pressed, button.attr('value') ?? '');
  for (const [name, value] of Object.entries(fields)) values.set(name, value);

  const setting = (name: string): string => button.attr(`form${name}`) || form.attr(name) || '';
  const base = absoluteUrl($('base[href]').attr('href') ?? '', url);
  return {
    action: setting('action') ? absoluteUrl(setting('action'), base) : url,
    method: setting('method').toLowerCase() === 'post' ? 'POST' : 'GET',
    isMultipart: setting('enctype').toLowerCase() === 'multipart/form-data',
    values,
    visible: namesOf(inputs),
  };
}
