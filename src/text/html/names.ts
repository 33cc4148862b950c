/** A set of tag, attribute or role names, from a list with white space between them. */
export const names = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));
