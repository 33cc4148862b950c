// The parts of the demo site that files cannot give: a page that changes, an endless calendar, prices as JSON, a login and a chat.
import type { RequestListener } from 'node:http';
import { text } from 'node:stream/consumers';

const TEAS = ['Sencha', 'Assam', 'Oolong'];
const PRICES = [9.5, 6, 12];
const SESSION = 'member=yes';

const page = (title: string, content: string): string =>
  `<!doctype html><html lang="en"><title>${title}</title><main><h1>${title}</h1>${content}</main>`;

const json =
  (value: unknown): RequestListener =>
  (_request, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));

const LOGIN_FORM = page(
  'Log in',
  '<form method="post"><input name="user"><input name="password" type="password"><button>Log in</button></form>',
);

export function demoRoutes(): Partial<Record<string, RequestListener>> {
  let visits = 0;
  let lastMessage = '';
  return {
    ...Object.fromEntries(TEAS.map((tea, at) => [`/prices/${tea}`, json(PRICES[at])])),
    '/today': (_request, response) =>
      response.end(page('Tea of the day', `<p>Today we pour ${TEAS[visits++ % TEAS.length]}.</p>`)),
    '/events/': ({ url = '' }, response) => {
      const month = Number(/month=(\d+)/.exec(url)?.[1] ?? 1);
      const news = month === 1 ? 'Come to our tasting of new teas.' : 'Nothing is planned.';
      const links = `<a href="?month=${month + 1}">Next</a> <a href="cancel" data-method="post">Cancel</a>`;
      response.end(page('Events', `<p>${news}</p>${links}`));
    },
    '/chat': (request, response) =>
      void text(request).then((json) => {
        if (json) lastMessage = (JSON.parse(json) as { text: string }).text;
        response
          .writeHead(200, { 'content-type': 'text/plain; charset=utf-8' })
          .end(`${lastMessage}\n`);
      }),
    '/login': (request, response) =>
      void text(request).then((form) =>
        new URLSearchParams(form).get('password') === 'kettle'
          ? response.writeHead(303, { location: '/members/', 'set-cookie': SESSION }).end()
          : response.end(LOGIN_FORM),
      ),
    '/members/': ({ headers }, response) =>
      headers.cookie?.includes(SESSION)
        ? response.end(page('Members', '<p>Members taste the first harvest a week early.</p>'))
        : response.writeHead(302, { location: '/login' }).end(),
  };
}
