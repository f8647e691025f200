import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

/** A company's proxy on loopback, which takes every request to the scripted model, whatever host it names. */
export async function startProxy(modelUrl) {
  const toModel = () => ({ host: '127.0.0.1', port: new URL(modelUrl()).port });
  const proxy = createServer((request, response) => {
    const { method, headers, url } = request;
    request.pipe(
      forward({ ...toModel(), method, headers, path: new URL(url).pathname }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  }).on('connect', (_request, socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(toModel()).on('error', () => {})).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  return `http://127.0.0.1:${proxy.address().port}`;
}
