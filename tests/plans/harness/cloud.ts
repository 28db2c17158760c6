import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { element, elements, fileTargetByPrefix, Peerings } from './ec2.js';
import { toolPath } from './tools.js';

const LOOPBACK = '127.0.0.1';

/** A stand-in for AWS on a free loopback port: moto, started by the first request, behind the additions of ec2.ts. */
export class Cloud {
  readonly #server = createServer((incoming, reply) => {
    this.#serve(incoming, reply).catch((error) => reply.writeHead(400).end(errorXml(error.message)));
  });
  #peerings = new Peerings();
  #moto: ChildProcess | undefined;
  #motoPort: Promise<number> | undefined;
  readonly #stopMoto = () => this.#moto?.kill('SIGKILL');

  static async open(): Promise<Cloud> {
    const cloud = new Cloud();
    await once(cloud.#server.listen(0, LOOPBACK), 'listening');
    return cloud;
  }

  get endpoint(): string {
    return `http://${LOOPBACK}:${(this.#server.address() as AddressInfo).port}`;
  }

  async reset(): Promise<void> {
    this.#peerings = new Peerings();
    if (this.#motoPort) await fetch(`http://${LOOPBACK}:${await this.#motoPort}/moto-api/reset`, { method: 'POST' });
  }

  async close(): Promise<void> {
    this.#stopMoto();
    process.off('exit', this.#stopMoto);
    this.#server.closeAllConnections();
    await once(this.#server.close(), 'close');
  }

  async #serve(incoming: IncomingMessage, reply: ServerResponse): Promise<void> {
    let body = await buffer(incoming);
    const [, region] = incoming.headers.authorization?.match(/\/\d{8}\/([^/]+)\/ec2\//) ?? [];
    if (region) {
      const params = new URLSearchParams(body.toString());
      const content = this.#peerings.answer(params, region);
      if (content) return void reply.end(element(`${params.get('Action')}Response`, content));
      fileTargetByPrefix(params);
      body = Buffer.from(params.toString());
    }
    const port = await (this.#motoPort ??= this.#startMoto());
    const headers = { ...incoming.headers, host: new URL(this.endpoint).host, 'content-length': body.length };
    const path = incoming.url?.replace(/^http:\/\/[^/]+/, '');
    request({ host: LOOPBACK, port, path, method: incoming.method, headers }, (answer) =>
      answer.pipe(reply.writeHead(answer.statusCode ?? 502, answer.headers)),
    )
      .on('error', () => reply.destroy())
      .end(body);
  }

  #startMoto(): Promise<number> {
    const env = { PATH: process.env.PATH, AWS_EC2_METADATA_DISABLED: 'true' };
    const moto = spawn(toolPath('bin/moto_server'), ['-H', LOOPBACK, '-p', '0'], {
      env: { ...env, MOTO_IAM_LOAD_MANAGED_POLICIES: 'true' },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.#moto = moto;
    process.on('exit', this.#stopMoto);
    return new Promise((resolve, reject) => {
      let log = '';
      const listen = (chunk: Buffer) => {
        log += chunk;
        const [, port] = /Running on http:\/\/[\d.]+:(\d+)\D/.exec(log) ?? [];
        if (!port) return;
        moto.stderr.off('data', listen).resume();
        resolve(Number(port));
      };
      moto.stderr.on('data', listen);
      moto.on('error', reject).on('exit', () => reject(new Error(`moto did not start: ${log}`)));
    });
  }
}

function errorXml(message: string): string {
  return element(
    'Response',
    element('Errors', element('Error', elements({ Code: 'InvalidParameterValue', Message: message }))),
  );
}
