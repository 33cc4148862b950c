/** The YAML or TOML settings at the top of a Markdown file whose lines end in LF. */
export const FRONT_MATTER = /^(---|\+\+\+) *\n(?=[\w"-]+ *[:=])[^]*?\n\1 *(?=\n|$)/;
