import { createHash } from 'node:crypto';
import { compare } from 'bcryptjs';
import type { RequestHandler } from 'express';

export function basicAuth(users: Map<string, string>): RequestHandler {
  // bcrypt is slow by design, and Prometheus sends the same login every time.
  const accepted = new Set<string>();
  const [anyHash = ''] = users.values();

  async function isAllowed(header: string): Promise<boolean> {
    const login = Buffer.from(/^basic (\S+)$/i.exec(header)?.[1] ?? '', 'base64').toString();
    const [, user, password] = /^([^:]*):(.*)$/s.exec(login) ?? [];
    if (user === undefined || password === undefined) return false;
    const digest = createHash('sha256').update(login).digest('hex');
    if (accepted.has(digest)) return true;
    // An unknown user takes as long as a known one.
    const isRight = (await compare(password, users.get(user) ?? anyHash)) && users.has(user);
    if (isRight) accepted.add(digest);
    return isRight;
  }

  return async (request, response, next) => {
    if (await isAllowed(request.get('authorization') ?? '')) next();
    else response.set('www-authenticate', 'Basic realm="claude-mem-exporter"').sendStatus(401);
  };
}
