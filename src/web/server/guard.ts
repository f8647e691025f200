import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';

export const newSecret = (): string => randomBytes(18).toString('base64url');

const isSame = (a: string, b: string) => timingSafeEqual(hash('sha256', a, 'buffer'), hash('sha256', b, 'buffer'));

const SELF = ["'self'"];
const NONE = ["'none'"];

export const contentPolicy = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    connectSrc: SELF,
    imgSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
  referrerPolicy: 'no-referrer',
  strictTransportSecurity: false,
  xFrameOptions: 'DENY',
});

/**
 * Lets in only this machine's own name, our own pages, and the token. The token is the path's first part and not a
 * cookie, since a browser sends a cookie to every port of a host. `ticket` trades for the token once: it is what goes
 * on the browser's command line, which the machine's other users can read.
 */
export function guard(token: string, ticket: string): MiddlewareHandler<{ Bindings: HttpBindings }> {
  let isTicketSpent = false;
  return async (c, next) => {
    c.header('Cache-Control', 'no-store');
    const { host = '', origin } = c.env.incoming.headers;
    const port = c.env.incoming.socket.localPort;
    if (![`127.0.0.1:${port}`, `localhost:${port}`].includes(host))
      return c.text('The dashboard answers only to 127.0.0.1 and localhost, on its own port.', 403);
    if (origin === undefined ? c.req.method !== 'GET' : origin !== `http://${host}`)
      return c.text('The dashboard takes requests only from its own pages.', 403);

    const [, given = '', rest] = c.req.path.split('/');
    if (!isTicketSpent && isSame(given, ticket)) isTicketSpent = true;
    else if (!isSame(given, token))
      return c.text('This address lacks the token of this launch. Open the one that `kairos ui` printed.', 401);
    else if (rest !== undefined) return next();
    return c.redirect(`/${token}/`);
  };
}
