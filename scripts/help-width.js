// Stands in for string-width, whose Unicode tables cost every command 30 ms at its start. In the
// bundle only yargs uses it, to lay out our help, in which each character takes one column.
export default (text) => text.length;
