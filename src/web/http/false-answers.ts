import { tap } from 'rxjs';
import { PageError, type FailureKind } from '../../errors.js';
import { discardBody } from './body.js';
import type { Headers, HttpResponse, HttpStep } from './http.js';

/** A response that stands in the page's place: a bot wall's challenge, or a part of the page. */
export class FalseAnswer extends PageError {
  constructor(
    kind: FailureKind,
    message: string,
    readonly response: HttpResponse,
  ) {
    super(kind, message);
  }
}

/** The headers by which bot walls mark their challenges, whatever the status. */
const WALLS = [
  ['cf-mitigated', /challenge/i, 'Cloudflare'],
  ['x-amzn-waf-action', /challenge|captcha/i, 'AWS WAF'],
  ['x-vercel-mitigated', /challenge/i, 'Vercel'],
] as const;

/** The bot wall whose challenge this is, if it is one. */
export const challengerOf = (headers: Headers): string | undefined =>
  WALLS.find(([name, value]) => value.test(headers[name] ?? ''))?.[2];

/** Fails such responses, so that no pipeline can save them or take them for a change. */
export const rejectFalseAnswers: HttpStep = (next) => (request) =>
  next(request).pipe(
    tap((response) => {
      const { status, headers, body } = response;
      const wall = challengerOf(headers);
      if (!wall && (status !== 206 || request.headers.range)) return;
      discardBody(body);
      throw wall
        ? new FalseAnswer(
            'blocked',
            `${wall} answered ${status} with a challenge for browsers`,
            response,
          )
        : new FalseAnswer(
            'bad-response',
            'The server sent a part of the page (206), which nobody asked for.',
            response,
          );
    }),
  );
