import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { ListenAddress } from '../base/values.js';
import { UsageError, errorCode } from '../base/errors.js';

export async function listen(server: Server, { host, port }: ListenAddress): Promise<AddressInfo> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const code = errorCode(error);
    const cause =
      code === 'EADDRINUSE' ? 'the port is already in use. Stop what holds it, or choose' : `${code}. Choose`;
    throw new UsageError(
      `cannot listen on ${host ?? ''}:${port}: ${cause} another with --web.listen-address.`,
    );
  }
  return server.address() as AddressInfo;
}

export const isLoopback = ({ address }: AddressInfo): boolean => /^(::ffff:)?127\.|^::1$/.test(address);
