// Packages that take long to load, and that many crawls never need. Their users are synchronous, so
// they cannot wait for an import(), and a bundler can follow require() but not createRequire().

function once(load) {
  let loaded;
  return () => (loaded ??= load());
}

exports.cheerio = once(() => require('cheerio'));
exports.htmlParser = once(() => require('htmlparser2'));
exports.mimeTypes = once(() => require('mime-types'));
exports.tldts = once(() => require('tldts'));
exports.toughCookie = once(() => require('tough-cookie'));
exports.treeAdapter = once(() => require('parse5-htmlparser2-tree-adapter'));
exports.whatwgEncoding = once(() => require('@exodus/bytes/whatwg.js'));
