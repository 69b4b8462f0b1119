import { createHash } from 'node:crypto';
import { compare } from 'bcryptjs';
import type { RequestHandler } from 'express';

const MOST_REFUSALS = 1000;

export function basicAuth(users: Map<string, string>): RequestHandler {
  // bcrypt is slow by design, and a client sends the same login every time, be it right or stale.
  const answers = new Map<string, Promise<boolean>>();
  const refusals: string[] = [];
  const [anyHash = ''] = users.values();

  async function verify(user: string, password: string, digest: string): Promise<boolean> {
    // An unknown user takes as long as a known one.
    const isRight = (await compare(password, users.get(user) ?? anyHash)) && users.has(user);
    if (!isRight && refusals.push(digest) > MOST_REFUSALS) answers.delete(refusals.shift() ?? '');
    return isRight;
  }

  async function isAllowed(header: string): Promise<boolean> {
    const login = Buffer.from(/^basic (\S+)$/i.exec(header)?.[1] ?? '', 'base64').toString();
    const [, user, password] = /^([^:]*):(.*)$/s.exec(login) ?? [];
    if (user === undefined || password === undefined) return false;
    const digest = createHash('sha256').update(login).digest('hex');
    const answer = answers.get(digest) ?? verify(user, password, digest);
    answers.set(digest, answer);
    return answer;
  }

  return async (request, response, next) => {
    if (await isAllowed(request.get('authorization') ?? '')) next();
    else response.set('www-authenticate', 'Basic realm="claude-mem-exporter"').sendStatus(401);
  };
}
