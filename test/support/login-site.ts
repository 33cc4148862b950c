import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { redirect, reply, serve, type Route } from './server.js';

export const PASSWORD = 'open s&same';

/** Routes behind a form with a CSRF token. Each session is good for the next of `lifetimes` requests. */
export async function serveWithLogin(routes: Record<string, Route>, lifetimes: number[] = []) {
  const sessions = new Map<string, number>();
  const state = { logins: 0, password: PASSWORD };
  const cookieOf = (header = '', name: string) =>
    new RegExp(`${name}=([^;]*)`).exec(header)?.[1] ?? '';
  const form = (token: string) =>
    `<form action=/search><input name=q></form><form method=post><input type=hidden name=csrf value=${token}>
     <input name=username><input type=password name=password><button name=go value=1>Log in</button></form>`;

  const server = await serve({
    async '*'(request, response) {
      const { url = '', headers, method } = request;
      if (url.startsWith('/login')) {
        const values = new URLSearchParams(await text(request));
        const token = randomUUID();
        if (method === 'POST' && values.get('csrf') !== cookieOf(headers.cookie, 'csrf'))
          return reply(403)(request, response);
        if (values.get('password') !== state.password || !values.get('go'))
          return reply(200, form(token), { 'set-cookie': `csrf=${token}` })(request, response);
        sessions.set(token, lifetimes[state.logins++] ?? Infinity);
        return reply(303, '', { location: '/welcome', 'set-cookie': `sid=${token}` })(
          request,
          response,
        );
      }
      const sid = cookieOf(headers.cookie, 'sid');
      const left = sessions.get(sid) ?? 0;
      if (left <= 0) return redirect(`/login?next=${url}`)(request, response);
      sessions.set(sid, left - 1);
      const route = routes[url] ?? 'Welcome';
      return (typeof route === 'string' ? reply(200, route) : route)(request, response);
    },
  });
  return { ...server, state };
}
