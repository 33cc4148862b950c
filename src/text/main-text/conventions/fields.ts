import { attribute, closest, collapse, create, glance, isElement, ownText } from '../element.js';
import type { Element, Node } from '../element.js';
import { groupBy } from '../../../group-by.js';

/** The types of input that show no value as text, or whose value is no part of a record. */
const NO_VALUE =
  /^(?:hidden|password|submit|reset|button|image|file|checkbox|radio|range|color|search)$/i;
const MAX_OPTION_NODES = 5000;
const FORM_DEPTH = 12;

function chosenIn(select: Element): string {
  const options = glance(select, MAX_OPTION_NODES)
    .filter(isElement)
    .filter(({ tag }) => tag === 'option');
  const selected = options.filter(({ attributes }) => attributes.has('selected'));
  const shown = select.attributes.has('multiple')
    ? selected
    : [selected.at(-1) ?? options[0] ?? []].flat();
  return shown.map((option) => collapse(ownText(option))).join(', ');
}

function valueOf(field: Element): string {
  if (field.tag === 'select') return chosenIn(field);
  if (field.tag === 'textarea') return ownText(field).trim();
  const type = attribute(field, 'type');
  if (/^(?:checkbox|radio)$/i.test(type)) return field.attributes.has('checked') ? '[x]' : '[ ]';
  return NO_VALUE.test(type) ? '' : attribute(field, 'value').trim();
}

/** Words that were filled in, or a field that is there only to be read. A menu or a quantity is neither. */
function showsRecord(field: Element): boolean {
  const { tag, attributes } = field;
  if (tag === 'input' && NO_VALUE.test(attribute(field, 'type'))) return false;
  if (attributes.has('readonly') || attributes.has('disabled')) return valueOf(field) !== '';
  const isSearch = /^(?:q|s|query|.*(?:search|keyword).*)$/i.test(attribute(field, 'name'));
  return tag !== 'select' && !isSearch && !/^\d?$/.test(valueOf(field));
}

/** Writes out the values of each form that shows a record. Empty forms and lone menus are controls, and stay silent. */
export function showFields(elements: readonly Element[]): void {
  const forms = groupBy(
    elements.filter(({ tag }) => tag === 'input' || tag === 'select' || tag === 'textarea'),
    (field) => closest(field, ({ tag }) => tag === 'form' || tag === 'main', FORM_DEPTH),
  );
  for (const fields of forms.values()) {
    if (!fields.some(showsRecord)) continue;
    for (const field of fields) {
      const lines = valueOf(field).split(/\r?\n/);
      field.children = lines.flatMap((line, at): Node[] =>
        at ? [create('br', []), line] : [line],
      );
      field.tag = 'label';
    }
  }
}
